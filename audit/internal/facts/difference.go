package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Difference is one difference with its evidence.
type Difference struct {
	diff.Difference
	Resource *Resource
	// Owners are the field managers of the node.
	Owners []diff.Manager
	// Writer is the latest of them that is not Argo CD, or nil.
	Writer *Writer
	Covers []argocd.Cover
	// Visibility is what our model of Argo CD makes of it, ignore rules aside.
	Visibility argocd.Visibility
	// Shown says that Argo CD shows it, or would if it looked.
	Shown bool
	// Noise is why it needs no finding, or nil.
	Noise *Noise
}

// Writer is a field manager, sorted.
type Writer struct {
	diff.Manager
	Class triage.Class
}

func (in *Installation) writer(manager diff.Manager) *Writer {
	return &Writer{Manager: manager, Class: in.Tables.ClassOf(manager.Name)}
}

// WriterName is "" where no writer is known.
func (d *Difference) WriterName() string {
	if d.Writer == nil {
		return ""
	}
	return d.Writer.Name
}

func (r *Resource) add(difference diff.Difference) {
	d := &Difference{Difference: difference, Resource: r}
	if d.Kind == diff.Changed && !mask.Comparable(kube.String(d.Git()), kube.String(d.Live())) {
		r.addGap("its secret values were masked with another key, so only their names were compared; give that key with --mask-key")
		return
	}
	switch {
	case d.IsWhole():
		d.examineWhole()
	case r.View != nil:
		d.findOwners()
		d.Covers = r.View.Covers(difference)
		if r.Role == Compared {
			d.Visibility = r.View.Sees(difference)
		}
		d.assume()
	default:
		d.findOwners()
	}
	d.Noise = d.noise()
	d.Shown = d.Noise == nil && d.Visibility == argocd.Seen && len(d.Covers) == 0
	r.Differences = append(r.Differences, d)
}

func (d *Difference) examineWhole() {
	r := d.Resource
	if r.Role == Compared || (r.Role == Extraneous && !r.App.Settings.Tracking.MarkOf(r.Live).NamesAnother) {
		d.Visibility = argocd.Seen
	}
	if d.Writer = r.Creator(); d.Writer != nil && r.AppliedByArgoCD() {
		d.Writer = nil
	}
}

func (d *Difference) findOwners() {
	if d.Nature == diff.Default {
		return
	}
	var latest *diff.Manager
	for i, manager := range d.Resource.Managers {
		if !manager.Owns(d.Path) {
			continue
		}
		d.Owners = append(d.Owners, manager)
		// An entry for the scale subresource has no time, and is the more telling.
		later := latest == nil || manager.Time.IsZero() || (!latest.Time.IsZero() && manager.Time.After(latest.Time))
		if !argocd.IsManager(manager.Name) && later {
			latest = &d.Resource.Managers[i]
		}
	}
	if latest != nil {
		d.Writer = d.Resource.App.writer(*latest)
	}
}
