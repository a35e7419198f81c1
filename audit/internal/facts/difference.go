package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
)

// Difference is one difference with its evidence.
type Difference struct {
	diff.Difference
	Resource *Resource
	// Owners are the field managers of the node.
	Owners []diff.Manager
	// Writer is the latest of them that is not Argo CD, or nil.
	Writer *Writer
	// Covers are the entries of ignore rules that keep it from Argo CD.
	Covers []argocd.Cover
	// Visibility is what our model of Argo CD makes of it, ignore rules aside.
	Visibility argocd.Visibility
	// Shown says that Argo CD shows it, or would if it looked.
	Shown bool
	// Noise is why it needs no finding, or nil.
	Noise *Noise
	// Stops says in plain words what it stops or pauses, or is empty.
	Stops string
	// Job is a sentence with the evidence that it is a controller's own job, or is empty.
	Job string
	// InForeignList says that it is in an atomic list that its Writer wrote whole, and is unlike that controller's own items.
	InForeignList bool

	// stake is kept for a real change, of which it is asked again and again.
	stake *triage.Stake
}

// WriterName is "" where no writer is known.
func (d *Difference) WriterName() string {
	if d.Writer == nil {
		return ""
	}
	return d.Writer.Name
}

// Ignored reports whether an ignore rule covers it.
func (d *Difference) Ignored() bool { return len(d.Covers) > 0 }

// examine gives a difference its evidence. Each step reads only what the earlier ones found.
func (r *Resource) examine(found diff.Difference) Difference {
	if found.Nature == diff.Empty && r.switchesAutoSync(found) {
		found.Nature = diff.RealChange
	}
	d := Difference{Difference: found, Resource: r}
	if found.IsWhole() {
		d.Writer, d.Visibility = r.maker(), r.visibilityOfWhole()
	} else {
		d.Owners, d.Writer = r.ownersOf(found)
	}
	if r.View != nil {
		if d.Covers = r.View.Covers(found); r.Role == Compared {
			d.Visibility = r.View.Sees(found)
		}
		if !d.Ignored() {
			d.Covers, d.Visibility = d.assumedCovers(), d.assumedVisibility()
		}
	}
	d.Noise, d.Nature = d.noise()
	if d.Nature == diff.RealChange && !d.IsWhole() {
		d.stake = new(d.Stake())
		d.Stops, d.InForeignList = d.stops(), d.inForeignList()
		d.Job = d.job()
	}
	d.Shown = d.Noise == nil && d.Visibility == argocd.Seen && !d.Ignored()
	return d
}

// maker is the creator of an object that Argo CD has never applied.
func (r *Resource) maker() *Writer {
	if r.AppliedByArgoCD() {
		return nil
	}
	return r.Creator
}

func (r *Resource) visibilityOfWhole() argocd.Visibility {
	if r.Role == Compared || (r.Role == Extraneous && !r.App.Settings.Tracking.MarkOf(r.Live).NamesAnother) {
		return argocd.Seen
	}
	return argocd.Unseen
}
