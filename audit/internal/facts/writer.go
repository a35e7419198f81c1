package facts

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
)

// Writer is a field manager, sorted.
type Writer struct {
	diff.Manager
	Class triage.Class
}

func (a *Application) writer(manager diff.Manager) *Writer {
	if madeRedisPassword(manager) {
		return &Writer{Manager: manager, Class: triage.Operator}
	}
	return &Writer{Manager: manager, Class: a.tables.ClassOf(manager.Name)}
}

// WroteAtCreation reports whether the manager has written nothing since the object was made.
func (r *Resource) WroteAtCreation(writer *Writer) bool { return sameMoment(writer.Time, r.Created) }

// sameMoment allows for times that are cut to seconds.
func sameMoment(a, b time.Time) bool { return a.Sub(b).Abs() <= time.Second }

// creatorAmong gives the manager with the oldest entry, unless that is Argo CD. An entry's time moves with each write,
// so a manager that owns the spec or the data comes before one that only added a label.
func (a *Application) creatorAmong(managers []diff.Manager, created time.Time) *Writer {
	writers := slices.DeleteFunc(slices.Clone(managers), func(m diff.Manager) bool { return m.Subresource != "" })
	if len(writers) == 0 {
		return nil
	}
	weight := func(m diff.Manager) int {
		if sameMoment(m.Time, created) {
			return 0
		}
		if slices.ContainsFunc([]string{"spec", "data", "rules", "roleRef"}, func(field string) bool { return m.Lists(field) }) {
			return 1
		}
		return 2
	}
	first := slices.MinFunc(writers, func(a, b diff.Manager) int { return cmp.Or(weight(a)-weight(b), a.Time.Compare(b.Time)) })
	if argocd.IsManager(first.Name) {
		return nil
	}
	return a.writer(first)
}

// ownersOf gives the field managers of a node, and its writer: the latest of them that is not Argo CD. What a person's
// tool added stays its own, whatever a controller has since put inside.
func (r *Resource) ownersOf(d diff.Difference) (owners []diff.Manager, writer *Writer) {
	if d.Nature == diff.Default {
		return nil, nil
	}
	addedByHand := func(w *Writer) bool { return d.Kind == diff.OnlyLive && w.Class == triage.Person }
	for _, manager := range r.Managers {
		if !manager.Owns(d.Path) {
			continue
		}
		if owners = append(owners, manager); argocd.IsManager(manager.Name) {
			continue
		}
		next := r.App.writer(manager)
		if r.isArgoCDState(manager, d.Path) {
			next.Class = triage.Operator
		}
		switch {
		case writer == nil:
			writer = next
		case addedByHand(next) != addedByHand(writer):
			if addedByHand(next) {
				writer = next
			}
		case wroteLater(manager, writer.Manager):
			writer = next
		}
	}
	return owners, writer
}

// wroteLater prefers an entry with no time: it is one for the scale subresource, and the more telling.
func wroteLater(a, b diff.Manager) bool {
	return a.Time.IsZero() || (!b.Time.IsZero() && a.Time.After(b.Time))
}
