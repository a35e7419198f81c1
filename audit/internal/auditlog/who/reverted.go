package who

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// healsWithin is the longest that self-heal waits, with a minute for the sync.
const healsWithin = 6 * time.Minute

// Managed is what the log does not tell of an object that is in Git and in the cluster.
type Managed struct {
	Git    kube.Content
	Schema *diff.Schema
	// Since is when its Application was made, and Now the snapshot's time.
	Since, Now time.Time
	// Healed reports whether a write of Argo CD's at that time was self-heal's.
	Healed func(time.Time) bool
}

// Episode is one request's change that has been undone.
type Episode struct {
	// Request made the change. Where only Doubt is set it is the best guess, and names nobody.
	Request *auditlog.Event
	// Differences have the changed value as live's, and the restored one as Git's. A deletion has the whole object, and
	// a change of which the log has no body has none.
	Differences []diff.Difference
	// Undo is nil where the log does not tell which request it was. UndoneAt is then the latest that it can have been.
	Undo     *auditlog.Event
	UndoneAt time.Time

	answers []answer
	paths   map[string]bool
	from    time.Time
}

// Attribute names who is behind those of the Differences that wanted picks.
func (e *Episode) Attribute(wanted func(diff.Difference) bool) (attribution Attribution) {
	for i, a := range e.answers {
		if len(e.Differences) == 0 {
			attribution.add(a, "", e.from)
		} else if wanted(e.Differences[i]) {
			attribution.add(a, e.Differences[i].Path.String(), e.from)
		}
	}
	return attribution
}

// review collects an object's episodes.
type review struct {
	*History
	Managed
	episodes []*Episode
}

// Reverted finds the changes that Argo CD did not make, and that have been undone. The object must be live.
func (h *History) Reverted(managed Managed) []*Episode {
	r := &review{History: h, Managed: managed}
	r.Since = r.adopted()
	for i, life := range h.lives {
		last := i == len(h.lives)-1
		for _, replicas := range []bool{false, true} {
			r.changes(life, last, replicas)
		}
		r.healedUnseen(life, last)
		if !last {
			r.deletion(life, h.lives[i+1])
		}
	}
	slices.SortStableFunc(r.episodes, func(a, b *Episode) int { return a.Request.Completed.Compare(b.Request.Completed) })
	return r.episodes
}

// adopted gives the time from which the object was Argo CD's. What someone else made is so from the first sync.
func (r *review) adopted() time.Time {
	steps := slices.Concat(r.lives...)
	if len(steps) == 0 || steps[0].Action != auditlog.Create {
		return r.Since
	}
	if first := slices.IndexFunc(steps, step.ByArgoCD); first >= 0 && steps[first].Received.After(r.Since) {
		return steps[first].Received
	}
	return r.Since
}

// add files an answer under the request that it names or, with none, under its last candidate.
func (r *review) add(a answer, d *diff.Difference, undo *auditlog.Event, undoneAt time.Time) {
	request := a.setter
	if request == nil {
		if len(a.candidates) == 0 || slices.ContainsFunc(a.candidates, step.ByArgoCD) {
			return
		}
		request = a.candidates[len(a.candidates)-1].Event
	}
	if request.ByArgoCD() || request.Completed.Before(r.Since) {
		return
	}
	at := slices.IndexFunc(r.episodes, func(e *Episode) bool { return e.Request == request })
	if at < 0 {
		at, r.episodes = len(r.episodes), append(r.episodes, &Episode{Request: request, from: r.from, paths: map[string]bool{}})
	}
	e := r.episodes[at]
	if d != nil {
		if e.paths[d.Path.String()] {
			return
		}
		e.Differences, e.paths[d.Path.String()] = append(e.Differences, *d), true
	}
	if e.answers = append(e.answers, a); undoneAt.After(e.UndoneAt) {
		e.Undo, e.UndoneAt = undo, undoneAt
	}
}

func (r *review) deletion(life, next []step) {
	if len(next) > 0 && next[0].Action == auditlog.Create {
		r.add(deleter(life), new(diff.Whole(r.Git, nil)), next[0].Event, next[0].Time())
	} else if a := deleter(life); a.setter != nil {
		// Without the creation that followed, nothing shows that this deletion was no dry run.
		a.confidence = result.Likely
		r.add(a, new(diff.Whole(r.Git, nil)), nil, cmp.Or(r.created, r.Now))
	}
}

// healedUnseen finds changes of which the log has no body, by the self-heal that followed them.
func (r *review) healedUnseen(life []step, live bool) {
	var suspects []step
	for _, s := range life {
		switch {
		case s.ByArgoCD():
			suspects = keep(suspects, func(suspect step) bool { return s.Received.Sub(suspect.Completed) <= healsWithin })
			if s.state == nil && !s.Unsure && len(suspects) > 0 && r.Healed(s.Time()) {
				r.add(oneOf(suspects), nil, s.Event, s.Time())
			}
			suspects = nil
		case s.state != nil || s.Replicas != nil || s.Action == auditlog.Delete:
		case live && slices.ContainsFunc(diff.Managers(r.live), func(m diff.Manager) bool { return s.mayBe(m) && s.Spans(m.Time) }):
			// What it wrote is still there.
		default:
			suspects = append(suspects, s)
		}
	}
}

func oneOf(suspects []step) answer {
	if identities(suspects) == 1 {
		return answer{setter: suspects[len(suspects)-1].Event, confidence: result.Likely}
	}
	return answer{doubt: result.SeveralFit, candidates: suspects}
}
