package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

// settle lets Argo CD's verdict decide what the model leaves open. Where it says OutOfSync, noise that it sees is a
// cause after all; and if nothing else explains the verdict, so is the likeliest of what it perhaps sees.
func (r *Resource) settle() {
	if r.Role != Compared || r.App.Frozen() != "" {
		return
	}
	if r.Says() == argocd.Synced && r.App.HasFreshVerdict() {
		r.settleSynced()
	}
	if r.Says() != argocd.OutOfSync {
		return
	}
	show := func(picks func(*Difference) bool) bool {
		for _, d := range r.Differences {
			if len(d.Covers) == 0 && picks(d) {
				d.Shown, d.Noise = true, nil
			}
		}
		return slices.ContainsFunc(r.Differences, func(d *Difference) bool { return d.Shown })
	}
	if show(func(d *Difference) bool { return d.Visibility == argocd.Seen }) || r.Incomplete || r.App.Render == nil || !r.App.HasFreshVerdict() {
		return
	}
	for _, nature := range []diff.Nature{diff.RealChange, diff.Order, diff.Default, diff.Allocated, diff.Spelling, diff.Empty} {
		if show(func(d *Difference) bool { return d.Visibility == argocd.Perhaps && d.Nature == nature }) {
			return
		}
	}
	// Argo CD's own defaulting rewrites such a list through Go types, and older ones leave marks that the server does not.
	show(func(d *Difference) bool {
		return r.View != nil && r.View.Mode == argocd.ServerSideApply && d.Nature == diff.Default && d.Path.UpTo(gitAppliesWhole) != nil
	})
}

func gitAppliesWhole(step diff.Step) bool {
	return step.SetInGit && step.IsList() && step.AppliedWhole()
}

// settleSynced takes Argo CD's word that it does not see an addition which it has had time to see.
func (r *Resource) settleSynced() {
	for _, d := range r.Differences {
		if d.Kind == diff.OnlyLive && d.Writer != nil && d.Writer.Time.Before(r.App.Status.ReconciledAt) && d.ValueIn(r.lastApplied()) == nil {
			d.Shown = false
		}
	}
}
