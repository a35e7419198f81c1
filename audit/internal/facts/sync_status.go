package facts

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

// correctedBySyncStatus gives the differences with Argo CD's own sync status deciding what our model leaves open.
func (r *Resource) correctedBySyncStatus(modelled []Difference) []Difference {
	modelled = r.withVoidRule(modelled, r.foreseenVoidRule(modelled))
	switch {
	case r.Role != Compared || r.Forbidden() || r.App.Frozen != "":
	case r.SyncStatus() == argocd.Synced && r.App.HasFreshVerdict():
		return withHidden(modelled, (*Difference).addedBeforeLastComparison)
	case r.SyncStatus() == argocd.OutOfSync:
		for _, suspect := range r.suspects() {
			if corrected := withShown(modelled, suspect); slices.ContainsFunc(corrected, func(d Difference) bool { return d.Shown }) {
				return corrected
			}
		}
		return r.withVoidRule(modelled, r.evidentVoidRule(modelled))
	}
	return modelled
}

// suspects pick the differences that could make the resource OutOfSync, the likeliest first. Noise that Argo CD sees
// is a cause after all. The rest are guesses, made only where nothing else is in doubt.
func (r *Resource) suspects() []func(*Difference) bool {
	suspects := []func(*Difference) bool{func(d *Difference) bool { return d.Visibility == argocd.Seen }}
	if r.Incomplete || !r.App.Rendered || !r.App.HasFreshVerdict() {
		return suspects
	}
	for _, nature := range []diff.Nature{diff.RealChange, diff.Order, diff.Default, diff.Allocated, diff.Spelling, diff.Empty} {
		suspects = append(suspects, func(d *Difference) bool { return d.Visibility == argocd.Perhaps && d.Nature == nature })
	}
	return append(suspects, (*Difference).isDefaultInReplacedList)
}

// isDefaultInReplacedList finds lists that Argo CD's own defaulting rewrites through Go types. Older ones leave marks
// there that the server does not.
func (d *Difference) isDefaultInReplacedList() bool {
	view := d.Resource.View
	if view == nil || view.Mode != argocd.ServerSideApply || d.Nature != diff.Default {
		return false
	}
	return d.Path.UpTo(func(s diff.Step) bool { return s.SetInGit && s.IsList() && s.AppliedWhole() }) != nil
}

// addedBeforeLastComparison is true for an addition that Argo CD has had time to see.
func (d *Difference) addedBeforeLastComparison() bool {
	added := d.Kind == diff.OnlyLive && d.Writer != nil && d.ValueIn(d.Resource.applied) == nil
	return added && d.Writer.Time.Before(d.Resource.App.Status.ReconciledAt)
}

func withShown(differences []Difference, picks func(*Difference) bool) []Difference {
	corrected := slices.Clone(differences)
	for i := range corrected {
		if d := &corrected[i]; !d.Ignored() && picks(d) {
			d.Shown, d.Noise = true, nil
		}
	}
	return corrected
}

func withHidden(differences []Difference, picks func(*Difference) bool) []Difference {
	if !slices.ContainsFunc(differences, func(d Difference) bool { return d.Shown }) {
		return differences
	}
	corrected := slices.Clone(differences)
	for i := range corrected {
		corrected[i].Shown = corrected[i].Shown && !picks(&corrected[i])
	}
	return corrected
}
