package who

import (
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// changes compares each state with the next. Replicas go by themselves, as a write to the scale shows nothing else.
func (r *review) changes(life []step, live, replicas bool) {
	t := trail{review: r, life: life, replicas: replicas, declared: r.Git}
	previous := -1
	for i, s := range life {
		state := t.stateAt(i)
		if state != nil && previous >= 0 {
			t.compare(previous, state, life[previous+1:i+1], s.Time())
		}
		if state != nil {
			previous = i
		}
		if s.state != nil && (s.ByArgoCD() || i == 0 && s.Manager != "kubectl-client-side-apply") {
			t.declared = r.declaredIn(s)
		}
	}
	// A first write that GKE logged may be a dry run, of which the object shows no trace either.
	if live && (previous > 0 || previous == 0 && life[0].Manager != "") {
		t.compare(previous, t.part(r.live), life[previous+1:], r.Now)
	}
}

// declaredIn gives what Git said when Argo CD last applied the object, or else what it says now.
func (r *review) declaredIn(s step) kube.Content {
	for _, m := range s.stamps {
		if argocd.IsManager(m.Name) && s.ByArgoCD() {
			return m.Extract(s.state, r.Schema)
		}
	}
	if applied := kube.LastApplied(s.state); applied != nil {
		return applied
	}
	return r.Git
}

// undoer gives the last of the writes between two states, where they are all one user's.
func undoer(between []step, replicas bool) *auditlog.Event {
	writes := keep(between, func(s step) bool { return s.Action == auditlog.Write || replicas && s.Action == auditlog.Scale })
	if identities(writes) != 1 || slices.ContainsFunc(between, func(s step) bool { return s.AfterGap }) {
		return nil
	}
	return writes[len(writes)-1].Event
}

// trail follows one part of an object through one life.
type trail struct {
	*review
	life     []step
	replicas bool
	// declared is what Git said at the time.
	declared kube.Content
	// restored is the state that is being looked at, and undo what made it.
	restored kube.Content
	undo     *auditlog.Event
	undoneAt time.Time
	// seen holds the steps and paths that have been compared with it.
	seen map[place]bool
}

type place struct {
	step int
	path string
}

// compare looks for what the steps between the one at previous and a later state have undone.
func (t *trail) compare(previous int, state kube.Content, between []step, at time.Time) {
	t.restored, t.undo, t.undoneAt, t.seen = state, undoer(between, t.replicas), at, map[place]bool{}
	if t.undo != nil {
		t.undoneAt = t.undo.Time()
	}
	t.undone(previous, "")
}

func (t *trail) part(state kube.Content) kube.Content {
	if t.replicas && state != nil {
		return replicasOnly(kube.Get(state, "spec", "replicas"))
	}
	return state
}

func (t *trail) stateAt(i int) kube.Content {
	if count := t.life[i].Replicas; t.replicas && count != nil && kube.Get(t.live, "spec", "replicas") != nil {
		return replicasOnly(*count)
	}
	return t.part(t.life[i].state)
}

// undone adds what the state at i had outside Git, at or around a path, and the restored state has no more.
func (t *trail) undone(i int, around string) {
	if t.seen[place{i, around}] {
		return
	}
	t.seen[place{i, around}] = true
	away := slices.DeleteFunc(diff.Compare(t.restored, t.stateAt(i), t.Schema), func(d diff.Difference) bool {
		path := d.Path.String()
		elsewhere := isReplicas(d) != t.replicas || !strings.HasPrefix(path, around) && !strings.HasPrefix(around, path)
		return elsewhere || d.Nature != diff.RealChange || d.Kind == diff.Repeated || d.LiveAgreesWith(t.declared)
	})
	finding := findingOf(away)
	for _, d := range away {
		byArgoCD := t.undo != nil && t.undo.ByArgoCD()
		if !byArgoCD && !d.GitAgreesWith(t.declared) && !d.GitAgreesWith(t.Git) {
			continue
		}
		a, w := t.answer(question{Difference: d, finding: finding, steps: t.life[:i+1]})
		// With no state before it, a write may only have carried along an older change.
		if a.setter != nil || w.whole || w.shown >= 0 && len(ownersOf(d.Path, t.life[w.shown].stamps)) > 0 {
			t.add(a, &d, t.undo, t.undoneAt)
		}
		// The value that this one replaced may have been someone's change too.
		if w.before < 0 || a.setter != nil && a.setter.ByArgoCD() {
			continue
		}
		if replaced := t.stateAt(w.before); replaced != nil && !d.GitAgreesWith(replaced) {
			t.undone(w.before, d.Path.String())
		}
	}
}
