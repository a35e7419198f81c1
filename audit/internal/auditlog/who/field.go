package who

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// answer says who gave one field its value, or why that is not known.
type answer struct {
	// setter is nil where nobody is named.
	setter     *auditlog.Event
	confidence result.Confidence
	// someField says that the setter set one of the finding's fields, though perhaps not this one.
	someField bool

	doubt      result.DoubtReason
	candidates []step
}

// question asks who gave a field the value that it had after some steps.
type question struct {
	diff.Difference
	// finding holds the fields that are reported with it, itself included.
	finding finding
	steps   []step
	// managers are the object's after those steps, where they are known.
	managers []diff.Manager
	// endsInGap says that the log may lack writes after those steps.
	endsInGap        bool
	logStart, logEnd time.Time
}

// finding is the fields that are reported together.
type finding struct {
	paths []diff.Path
	// filled remembers fills, which would be slow to ask for each of thousands of fields.
	filled map[string]bool
}

func findingOf(differences []diff.Difference) finding {
	f := finding{filled: map[string]bool{}}
	for _, d := range differences {
		f.paths = append(f.paths, d.Path)
	}
	return f
}

// fills reports whether an entry has no field but these.
func (f finding) fills(entry diff.Manager) bool {
	name := entry.Name + " " + entry.Time.String()
	if _, known := f.filled[name]; !known {
		f.filled[name] = entry.OwnsOnly(f.paths)
	}
	return f.filled[name]
}

// window is the part of a history in which the field took its value.
type window struct {
	// suspects are the writes that may have set it.
	suspects []step
	// before indexes the last step that shows another value, and shown the first that shows this one since. Each is -1
	// where there is none.
	before, shown int
	// whole says that the window has a start, and no gap.
	whole bool
	// gapSince says that the log may lack writes that came after it.
	gapSince bool
}

func (q question) window() window {
	w, start, started := window{before: -1, shown: -1}, 0, false
	for i, s := range slices.Backward(q.steps) {
		if state := s.stateFor(q.Difference); state != nil && !q.LiveAgreesWith(state) {
			w.before, start, started = i, i+1, true
			break
		} else if state != nil {
			w.shown = i
		}
		started = s.Action == auditlog.Create
	}
	w.whole, w.gapSince = started, q.endsInGap
	// Once the value has been shown, it takes one write to change it and another to set it again.
	unseenWrites := 0
	for i := start; i < len(q.steps); i++ {
		s, inside := q.steps[i], w.shown < 0 || i <= w.shown
		if s.AfterGap && s.Action != auditlog.Create {
			w.whole, w.gapSince = w.whole && !inside, w.gapSince || !inside
		}
		if s.mayHaveSet(q.Difference) && (inside || unseenWrites > 0) {
			w.suspects = append(w.suspects, s)
		}
		if s.stateFor(q.Difference) != nil {
			unseenWrites = 0
		} else if s.Action == auditlog.Write || s.mayHaveSet(q.Difference) {
			unseenWrites++
		}
	}
	return w
}

func (h *History) answer(q question) (a answer, w window) {
	w, q.logStart, q.logEnd = q.window(), h.from, h.to
	owners := ownersOf(q.Path, q.managers)
	if w.whole && w.shown >= 0 && len(w.suspects) == 1 && w.suspects[0].Event == q.steps[w.shown].Event {
		a = answer{setter: w.suspects[0].Event, confidence: result.Certain}
	} else {
		a = q.byManagedFields(w, owners)
	}
	if a.setter != nil && !a.setter.ByArgoCD() && q.mayBeSetAgain(step{Event: a.setter}, w, owners) {
		return answer{doubt: result.NotInLog, candidates: []step{{Event: a.setter}}}, w
	}
	if a.setter != nil || a.doubt != "" {
		return a, w
	}
	a.doubt = result.NotInLog
	// An entry's time is the latest at which the field can have been set.
	allNewer := len(owners) > 0 && !slices.ContainsFunc(owners, func(m diff.Manager) bool { return m.Time.Before(h.from) })
	unloggedWrite := allNewer && len(a.candidates) == 0 && w.shown < 0
	if w.before < 0 && h.created.Before(h.from) && !unloggedWrite {
		a.doubt = result.BeforeLog
	}
	return a, w
}

// mayBeSetAgain reports whether a write that the log lacks may have set the field again. managedFields tells of one, unless
// the field's entry has no time or it has no entry.
func (q question) mayBeSetAgain(setter step, w window, owners []diff.Manager) bool {
	timed := slices.DeleteFunc(slices.Clone(owners), func(m diff.Manager) bool { return m.Time.IsZero() })
	updaters := slices.DeleteFunc(slices.Clone(owners), func(m diff.Manager) bool {
		// The server merges the oldest entries under these names.
		return m.Operation != "Update" || m.Name == "ancient-changes" || m.Name == "before-first-apply"
	})
	if len(updaters) > 0 && !slices.ContainsFunc(updaters, setter.mayBe) {
		return true
	}
	if len(timed) == 0 {
		return w.gapSince
	}
	unlogged := slices.ContainsFunc(timed, func(m diff.Manager) bool { return !q.accountsFor(m) && m.Time.After(setter.Completed) })
	// Only the entry's own write rules out one in a gap.
	return unlogged || w.gapSince && !slices.ContainsFunc(timed, func(m diff.Manager) bool { return setter.Spans(m.Time) && q.accountsFor(m) })
}

// ownersOf gives the entries whose writes may have set a field. An update owns only what it changed, where an apply also
// owns what it merely repeated.
func ownersOf(path diff.Path, managers []diff.Manager) []diff.Manager {
	owners := slices.DeleteFunc(slices.Clone(managers), func(m diff.Manager) bool { return !m.Owns(path) || argocd.IsManager(m.Name) })
	if hasParts := kube.Map(path.Last().Live) != nil; hasParts {
		return owners
	}
	if updaters := slices.DeleteFunc(slices.Clone(owners), func(m diff.Manager) bool { return m.Operation != "Update" }); len(updaters) > 0 {
		return updaters
	}
	return owners
}
