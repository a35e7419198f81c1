package who

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ManagerOf gives the entry that a request wrote under, as far as the log tells.
func ManagerOf(request *auditlog.Event) diff.Manager {
	s := stepOf(request)
	if own := slices.DeleteFunc(s.stamps, func(m diff.Manager) bool { return !s.mayBe(m) }); len(own) == 1 {
		return own[0]
	}
	entry := kube.Content{"manager": cmp.Or(request.Manager, request.Program(), "unknown"), "time": request.Time().Format(time.RFC3339)}
	if request.Action == auditlog.Scale {
		entry["subresource"] = "scale"
	}
	return diff.Managers(kube.Content{"metadata": kube.Content{"managedFields": []any{entry}}})[0]
}

// byManagedFields answers where no pair of bodies shows the change. An entry's time moves with each change under its
// name, by whomever and to whichever field, so the write at that time is not yet the one that set this field.
func (q question) byManagedFields(w window, owners []diff.Manager) answer {
	suspects := w.suspects
	if w.shown >= 0 && q.steps[w.shown].stamped && q.Live() != nil {
		// A body's own entries are better evidence than today's: nothing has overwritten them.
		shown := q.steps[w.shown]
		if own := ownersOf(q.Path, shown.stamps); len(own) == 0 {
			suspects = keep(suspects, func(s step) bool { return s.Event != shown.Event })
		} else if len(suspects) > 0 && suspects[len(suspects)-1].Event == shown.Event {
			owners, q.steps, q.managers, q.endsInGap = own, q.steps[:w.shown+1], shown.stamps, false
		}
	}
	fit := q.fitting(suspects, owners, w)
	accounted := !slices.ContainsFunc(owners, func(m diff.Manager) bool { return !q.accountsFor(m) })
	if w.whole && accounted && identities(fit) == 1 {
		return answer{setter: fit[len(fit)-1].Event, confidence: result.Likely}
	}
	a := answer{candidates: fit}
	if last := q.lastWriter(owners); last != nil && slices.ContainsFunc(fit, func(s step) bool { return s.Event == last }) {
		a.setter, a.confidence, a.someField = last, result.Likely, len(q.finding.paths) > 1
		if a.candidates = nil; a.someField {
			a.candidates = keep(fit, func(s step) bool { return s.Identity != last.Identity })
		}
	}
	if identities(fit) > 1 && len(a.candidates) > 0 {
		a.doubt = result.SeveralFit
	}
	return a
}

// fitting narrows the suspects to those that could have left the field with these owners.
func (q question) fitting(suspects []step, owners []diff.Manager, w window) []step {
	switch {
	case len(owners) > 0:
		return keep(suspects, func(s step) bool {
			return slices.ContainsFunc(owners, func(m diff.Manager) bool {
				inTime := m.Time.IsZero() || !s.Received.Truncate(time.Second).After(m.Time)
				return inTime && s.mayBe(m) && !q.belongsElsewhere(s, m)
			})
		})
	case q.Live() == nil && w.before < 0:
		// Nothing shows that the field was ever there.
		return nil
	case q.Live() == nil || len(q.managers) == 0:
		return suspects
	case isReplicas(q.Difference):
		// Scaling to zero leaves the field with no owner.
		return keep(suspects, func(s step) bool { return s.Action == auditlog.Scale })
	}
	return nil
}

// mayBe reports whether the write may have been made under an entry's name.
func (s step) mayBe(m diff.Manager) bool {
	switch {
	case s.Action == auditlog.Observe || s.Action == auditlog.Delete || (s.Action == auditlog.Scale) != (m.Subresource == "scale"):
		return false
	case s.Manager != "":
		return s.Manager == m.Name
	case s.ByArgoCD() || argocd.IsManager(m.Name):
		return s.ByArgoCD() && argocd.IsManager(m.Name)
	}
	// GKE does not log the name, and a client may choose any.
	return !s.ByKubernetes() || s.Program() == m.Name
}

// belongsElsewhere reports whether a write with no logged manager is the only one that can have stamped another entry.
func (q question) belongsElsewhere(s step, owner diff.Manager) bool {
	return s.Manager == "" && !s.Spans(owner.Time) && slices.ContainsFunc(q.managers, func(other diff.Manager) bool {
		stampers := q.stampers(other)
		return other.Name != owner.Name && other.Subresource != "status" && len(stampers) == 1 && stampers[0].Event == s.Event
	})
}

// stampers are the writes that may have given an entry its time.
func (q question) stampers(m diff.Manager) []step {
	return keep(q.steps, func(s step) bool { return s.mayBe(m) && s.Spans(m.Time) })
}

// accountsFor reports whether the log has the entry's latest write. An entry for the scale subresource has no time.
// Where the log stops within the entry's second, the write may have come just after.
func (q question) accountsFor(m diff.Manager) bool {
	cutOff := q.endsInGap && q.logEnd.Before(m.Time.Add(time.Second))
	return m.Time.IsZero() || !cutOff && len(q.stampers(m)) > 0
}

// lastWriter gives the write that stamped the field's entry, where it must have set one of the finding's fields: an
// update stamps only if it sets a field, the entry has no other, and nothing has taken one from it since.
func (q question) lastWriter(owners []diff.Manager) *auditlog.Event {
	// In the second in which the log starts, a write that changed nothing may have followed the one that stamped.
	if len(owners) != 1 || owners[0].Operation != "Update" || owners[0].Time.Before(q.logStart) {
		return nil
	}
	entry, stampers := owners[0], q.stampers(owners[0])
	if identities(stampers) != 1 || !q.finding.fills(entry) {
		return nil
	}
	last := stampers[len(stampers)-1].Event
	later := q.steps[slices.IndexFunc(q.steps, func(s step) bool { return s.Event == stampers[0].Event })+1:]
	overwritten := slices.ContainsFunc(later, func(s step) bool { return s.AfterGap || s.Action != auditlog.Observe }) ||
		slices.ContainsFunc(q.managers, func(m diff.Manager) bool { return m.Subresource != "status" && m.Time.After(entry.Time) })
	if overwritten || q.endsInGap {
		return nil
	}
	return last
}
