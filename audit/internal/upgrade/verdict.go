package upgrade

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// addComparison adds what Argo CD will start and stop showing, and gives its verdict.
func (f *forecast) addComparison() string {
	for _, r := range f.today.Resources {
		f.addHidden(r)
	}
	for _, r := range f.after.Resources {
		f.addShown(r)
	}
	if slices.ContainsFunc(f.after.Resources, f.willBeOutOfSync) || f.outOfSyncBeyondOurSight() {
		return argocd.OutOfSync
	}
	return argocd.Synced
}

// counts reports whether a resource has a say in its Application's verdict.
func counts(r *facts.Resource) bool {
	return r.Role == facts.Compared || (r.Role == facts.Extraneous && !r.IgnoredAsExtraneous())
}

func modelShows(d *facts.Difference) bool {
	return d != nil && counts(d.Resource) && d.Visibility == argocd.Seen && !d.Ignored() && d.Resource.Shown()
}

func shownToday(d *facts.Difference) bool {
	if d == nil || !counts(d.Resource) {
		return false
	}
	status := d.Resource.SyncStatus()
	return (status == argocd.OutOfSync && d.Shown) || (status == argocd.Unknown && modelShows(d))
}

// willShow takes a difference under the new release, or nil.
func (f *forecast) willShow(d *facts.Difference) bool {
	if d == nil || !counts(d.Resource) || d.Ignored() && !f.voidToday(d) {
		return false
	}
	was, today := f.before.differences[placeOf(d)], f.today.differences[placeOf(d)]
	switch {
	case !f.sameInGit(d):
		return modelShows(d)
	case f.startsDryRun(d.Resource) && d.RewrittenByAdmission():
		return false
	case modelShows(d) != modelShows(was):
		return modelShows(d)
	case d.Visibility == argocd.Unseen && was.Visibility != argocd.Unseen, f.stopsTrippingOver(d):
		return false
	}
	return shownToday(today)
}

// stopsTrippingOver is true for a default that only the structured-merge diff shows, and that the model cannot place.
func (f *forecast) stopsTrippingOver(d *facts.Difference) bool {
	isDefault := d.Kind == diff.OnlyLive && d.Nature != diff.RealChange && !modelShows(d)
	return isDefault && (f.modeChanges(d.Resource.Key) || (d.Visibility == argocd.Unseen && f.losesNullTimestamps(d.Resource)))
}

func (f *forecast) losesNullTimestamps(r *facts.Resource) bool {
	structured := r.View != nil && r.View.Mode == argocd.ServerSideApply
	return structured && r.Key.Kind == "StatefulSet" && f.changes(argoversion.NoNullTimestamps)
}

// voidToday is true where Argo CD shows a difference although, by the model, a rule covers it under both releases.
func (f *forecast) voidToday(d *facts.Difference) bool {
	was := f.before.differences[placeOf(d)]
	return was != nil && was.Ignored() && len(was.Covers) == len(d.Covers)
}

// sameInGit reports whether today's release has the same difference, with the same value in Git.
func (f *forecast) sameInGit(d *facts.Difference) bool {
	was := f.before.differences[placeOf(d)]
	return was != nil && (d.IsWhole() || diff.Equal(was.Git(), d.Git()) || was.Unstable() == facts.Yes)
}

func (f *forecast) startsDryRun(r *facts.Resource) bool {
	return f.modeChanges(r.Key) && r.View.Mode == argocd.ServerSideDiff
}

func (f *forecast) willBeOutOfSync(r *facts.Resource) bool {
	return f.willBeUnseen(r) || f.staysUnexplained(r) || slices.ContainsFunc(r.Differences, f.willShow)
}

// willBeUnseen reports whether Argo CD will miss the live object, because of the project or a selector.
func (f *forecast) willBeUnseen(r *facts.Resource) bool {
	was, today := f.before.resources[r.Key], f.today.resources[r.Key]
	newlyForbidden := r.Role == facts.Compared && r.ForbiddenBy != "" && was != nil && was.ForbiddenBy == ""
	stillForbidden := r.Role == facts.Compared && r.ForbiddenBy != "" && today != nil && today.Forbidden()
	return newlyForbidden || stillForbidden || r.StuckUnwatched()
}

// unexplained is true for a resource that is OutOfSync today with no difference of ours to show for it.
func unexplained(r *facts.Resource) bool {
	outOfSync := r != nil && r.Role == facts.Compared && r.SyncStatus() == argocd.OutOfSync
	return outOfSync && !r.Forbidden() && !slices.ContainsFunc(r.Differences, shownToday)
}

func (f *forecast) staysUnexplained(r *facts.Resource) bool {
	was, today := f.before.resources[r.Key], f.today.resources[r.Key]
	if r.Role != facts.Compared || !unexplained(today) {
		return false
	}
	modelClearsIt := was != nil && was.Shown() && !r.Shown()
	return !modelClearsIt && !f.rulesStopSpoiling(today)
}

func (f *forecast) rulesStopSpoiling(today *facts.Resource) bool {
	return today.View.DryRunsWithoutIgnored() && f.changes(argoversion.RulesAfterDryRun)
}

// outOfSyncBeyondOurSight is true where today's verdict rests on a resource that could not be read, or on no resource.
func (f *forecast) outOfSyncBeyondOurSight() bool {
	restsOnResources := false
	for status := range f.today.Status.Resources.All() {
		r := f.today.resources[status.Key]
		if r == nil && status.Status == argocd.OutOfSync {
			return f.ArgoCDSays == argocd.OutOfSync
		}
		notSynced := status.Status == argocd.OutOfSync || status.Status == argocd.Unknown
		restsOnResources = restsOnResources || (notSynced && r != nil && (counts(r) || r.StuckUnwatched()))
	}
	return f.ArgoCDSays == argocd.OutOfSync && !restsOnResources
}

// addHidden takes a resource as it is today.
func (f *forecast) addHidden(r *facts.Resource) {
	next, found := f.after.resources[r.Key], len(f.Effects)
	for _, d := range r.Differences {
		later := f.after.differences[placeOf(d)]
		if !shownToday(d) || f.willShow(later) || f.ArgoCDSays == argocd.Unknown {
			continue
		}
		kind := result.EffectHidden
		if stillDiffers := later != nil || !f.rendersOtherwise[r.Key]; !stillDiffers || !isDrift(d) {
			kind = result.EffectCleared
		}
		f.addAt(kind, r.Key, d.Difference, f.causeOf(d, later))
	}
	whole := result.UpgradeEffect{Kind: result.EffectCleared, Resource: check.Named(r.Key), Why: f.causeIn(r.Key)}
	switch {
	case next == nil:
	case (r.Role == facts.Compared || r.StuckUnwatched()) && next.Role == facts.Excluded && !next.StuckUnwatched():
		whole.Kind = result.EffectUnwatched
		f.add(whole)
	case (r.Forbidden() || unexplained(r)) && !f.willBeOutOfSync(next):
		f.add(whole)
	case next.View != nil && r.View != nil && len(f.Effects) == found:
		f.addNewlyIgnored(next)
	}
}

// isDrift is false for what only looks like it: a default, another spelling, a field that the server drops, a copy.
func isDrift(d *facts.Difference) bool {
	return d.Nature == diff.RealChange && !d.Undeclared() && !d.Path.Under("status") && !d.Resource.IsCopy()
}

func (f *forecast) addNewlyIgnored(r *facts.Resource) {
	for _, rule := range r.View.Rules {
		if rule.Annotated == nil || !f.changes(argoversion.IgnoreAnnotation) {
			continue
		}
		for _, pointer := range rule.JSONPointers {
			f.add(result.UpgradeEffect{Kind: result.EffectUnwatched, Resource: check.Named(r.Key), Path: pointer, Why: f.because(argoversion.IgnoreAnnotation)})
		}
	}
}

// addShown takes a resource under the new release.
func (f *forecast) addShown(r *facts.Resource) {
	for _, d := range r.Differences {
		if today := f.today.differences[placeOf(d)]; f.willShow(d) && (!shownToday(today) || f.ArgoCDSays == argocd.Unknown) {
			f.addAt(result.EffectShown, r.Key, d.Difference, f.causeOf(today, d))
		}
	}
	if today := f.today.resources[r.Key]; f.willBeUnseen(r) && (today == nil || !today.Forbidden() && !today.StuckUnwatched()) {
		f.add(result.UpgradeEffect{Kind: result.EffectShown, Resource: check.Named(r.Key), Why: f.causeIn(r.Key)})
	}
}
