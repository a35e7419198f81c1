package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// plain takes the marks of code out of a behaviour's text.
func plain(text string) string { return strings.ReplaceAll(text, "`", "") }

func (f *forecast) because(behaviour *argoversion.Behaviour) string {
	return plain(behaviour.ChangeTo(f.to))
}

// causeOf says why Argo CD will treat a difference otherwise. Either release may lack it.
func (f *forecast) causeOf(today, later *facts.Difference) string {
	d := cmp.Or(later, today)
	key, tracking := d.Resource.Key, f.after.Settings.Tracking
	isTrackingID := d.Path.Under("metadata", "annotations", argocd.TrackingAnnotation)
	aboutTracking := isTrackingID || d.Resource.Target == nil || d.Path.Under("metadata", "labels", tracking.LabelKey)
	switch {
	case f.rendersOtherwise[key] && (later == nil || !f.sameInGit(later)):
		return f.renderCause
	case slices.ContainsFunc(d.Covers, func(cover argocd.Cover) bool { return cover.Rule.Annotated != nil }):
		return f.because(argoversion.IgnoreAnnotation)
	case d.Path.Under("status") && f.changes(argoversion.AllStatusIgnoredByDefault):
		return f.because(argoversion.AllStatusIgnoredByDefault)
	case d.Path.Under("spec", "preserveUnknownFields") && f.changes(argoversion.PreserveUnknownFieldsCompared):
		return f.because(argoversion.PreserveUnknownFieldsCompared)
	case aboutTracking && tracking.Method != f.before.Settings.Tracking.Method:
		return f.because(argoversion.AnnotationTrackingByDefault)
	case isTrackingID && key.Namespace == "" && f.changes(argoversion.TrackingIDIgnoresWrittenNamespace):
		return f.because(argoversion.TrackingIDIgnoresWrittenNamespace)
	case isTrackingID && f.changes(argoversion.ExistingTrackingIDCompared):
		return f.because(argoversion.ExistingTrackingIDCompared)
	case later != nil && f.startsDryRun(later.Resource) && later.RewrittenByAdmission():
		return "Admission rewrites it: " + strings.Join(later.Resource.Mutators, ", ") + ". " + f.causeIn(key)
	}
	return f.causeIn(key)
}

// causeIn says what changes in how a whole resource is compared.
func (f *forecast) causeIn(key kube.Key) string {
	was, next := f.before.resources[key], f.after.resources[key]
	switch {
	case was == nil && next != nil && next.Target != nil:
		return f.renderCause
	case was == nil || next == nil || was.Role != next.Role || was.StuckUnwatched():
		return f.causeOfAnotherRole(key)
	case was.ForbiddenBy != next.ForbiddenBy:
		return f.because(argoversion.ClusterResourcesByName)
	case f.startsDryRun(next):
		return "ServerSideApply=true now selects server-side diff, whose dry run fills in defaults and passes admission."
	case f.modeChanges(key):
		return "The structured-merge diff is gone, and this resource gets the client-side diff."
	case (was.VoidRule == nil) != (next.VoidRule == nil):
		return f.because(argoversion.EmptiedMapsKept)
	case f.rendersOtherwise[key]:
		return f.renderCause
	case f.losesNullTimestamps(next):
		return f.because(argoversion.NoNullTimestamps)
	case f.rulesStopSpoiling(was):
		return f.because(argoversion.RulesAfterDryRun)
	case f.ArgoCDSays == argocd.Unknown:
		return "Today an error conceals it."
	}
	return "The two releases compare it differently."
}

func (f *forecast) causeOfAnotherRole(key kube.Key) string {
	switch {
	case f.rendersOtherwise[key]:
		return f.renderCause
	case f.changes(argoversion.ResourceSelectors) && f.after.Settings.Data[argocd.SelectorsKey] != "":
		return f.because(argoversion.ResourceSelectors)
	case f.after.Settings.Tracking.Method != f.before.Settings.Tracking.Method:
		return f.because(argoversion.AnnotationTrackingByDefault)
	case f.changes(argoversion.SelectorsFilterTargets) && f.after.Settings.Data[argocd.SelectorsKey] != "":
		return f.because(argoversion.SelectorsFilterTargets)
	}
	return f.renderCause
}

func (f *forecast) modeChanges(key kube.Key) bool {
	was, next := f.before.resources[key], f.after.resources[key]
	return was != nil && next != nil && was.View != nil && next.View != nil && was.View.Mode != next.View.Mode
}
