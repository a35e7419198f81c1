package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// addFailures reports whether the new release will say Unknown. rendersAgain says that only today's fails to render.
func (f *forecast) addFailures(renderFailure string, rendersAgain bool) bool {
	failing := f.ArgoCDSays == argocd.Unknown
	var cures []string
	for _, message := range f.today.Status.Errors() {
		cures = append(cures, f.cureOf(message, rendersAgain))
	}
	if failing && (len(cures) == 0 || slices.Contains(cures, "")) {
		return true
	}
	failures := f.newFailures(renderFailure, failing)
	switch {
	case failing && len(failures) > 0:
		// One error replaces another, which changes nothing for its owner.
	case failing:
		for _, cure := range slices.Compact(cures) {
			f.add(result.UpgradeEffect{Kind: result.EffectCleared, Why: cure})
		}
	default:
		for _, failure := range failures {
			f.add(failure)
		}
	}
	return len(failures) > 0
}

// cureOf says why one of today's errors will go, or gives "".
func (f *forecast) cureOf(message string, rendersAgain bool) string {
	switch {
	case strings.Contains(message, "Failed to load target state") && rendersAgain:
		return "It will render again. " + f.renderCause
	case strings.Contains(message, "structured merge diff") && f.changes(argoversion.ServerSideApplyMeansDryRun):
		return "The structured-merge diff, which fails on it, is gone."
	case strings.Contains(message, "dryrun mode") && f.changes(argoversion.RulesAfterDryRun) && slices.ContainsFunc(f.today.Resources, check.RuleSpoilsDryRun):
		return f.because(argoversion.RulesAfterDryRun)
	case strings.Contains(message, "no clusters with this name: in-cluster") && f.changes(argoversion.InClusterSurvivesRename):
		return f.because(argoversion.InClusterSurvivesRename)
	}
	return ""
}

// newFailures leaves out what the model also foresees for today, unless Argo CD does fail today.
func (f *forecast) newFailures(renderFailure string, failing bool) []result.UpgradeEffect {
	if renderFailure != "" {
		return []result.UpgradeEffect{{Kind: result.EffectFails, Why: "It will not render: " + strings.TrimSuffix(renderFailure, ".") + ". " + f.renderCause}}
	}
	var failures []result.UpgradeEffect
	for _, fault := range f.after.Settings.Faults {
		if !slices.Contains(f.before.Settings.Faults, fault) {
			why := fmt.Sprintf("The key %s in argocd-cm will be read, and is invalid: %s.", fault.Key, fault.Problem)
			failures = append(failures, result.UpgradeEffect{Kind: result.EffectFails, Why: why})
		}
	}
	for _, r := range f.after.Resources {
		failure, was := check.ComparisonFailure(r), f.before.resources[r.Key]
		if failure != "" && (failing || was == nil || check.ComparisonFailure(was) == "") {
			failures = append(failures, result.UpgradeEffect{Kind: result.EffectFails, Resource: check.Named(r.Key), Why: failure + " " + f.causeIn(r.Key)})
		}
	}
	return failures
}
