package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var comparisonError = &Check{
	ID: "comparison-error", Category: result.Stuck,
	Title:    "Argo CD cannot compare",
	Meaning:  "Argo CD says Unknown. It shows no drift and does not auto-sync until the error is fixed. Each difference that this conceals is listed too.",
	Evidence: "The Application's sync status is Unknown. The cause is in its conditions.",
	Remedy:   "Fix what the condition names, then refresh.",

	explains: func(d *facts.Difference) bool {
		return d.Resource.SyncStatus() == argocd.Unknown && (d.Shown || d.Kind == diff.OnlyGit)
	},
	describe: func(g group) Finding {
		severity := result.Medium
		if g.writer != nil {
			severity = higher(result.Low, g.severity())
		}
		finding := Finding{
			Severity: severity,
			Summary:  g.change() + ", and Argo CD cannot show it.",
			Why:      "Argo CD says Unknown" + conditionsOf(g.App),
			Cause:    "Drift is concealed by a comparison error",
			Fix:      fix.Fix{Text: "Fix the comparison error. Argo CD then shows this difference."},
		}
		if g.writer != nil {
			finding.Summary += " " + g.wrote()
		}
		for _, d := range g.differences {
			if d.Undeclared() && len(nearestField(d)) > 0 {
				finding.Fix.Text = fmt.Sprintf("The schema has no %s. Did you mean %s?", d.Path, nearestField(d)[0])
			}
		}
		return finding
	},
	inspect: func(app *facts.Application, _ []Finding) []Finding {
		// A broken rule has its own finding, which for argocd-cm is one and not one for each Application.
		brokenRule := len(app.Settings.Faults) > 0 || slices.ContainsFunc(app.AllRules, (*argocd.Rule).BreaksComparison)
		if app.Status.Sync.Status != argocd.Unknown || brokenRule {
			return nil
		}
		if i := slices.IndexFunc(app.Resources, ruleSpoilsDryRun); i >= 0 {
			return []Finding{describeSpoiltDryRun(app.Resources[i])}
		}
		words, text := comparisonCause(strings.Join(app.Status.Errors(), " "))
		return []Finding{{
			Severity: result.Medium,
			Summary:  "Argo CD cannot compare this Application: " + words + ".",
			Why:      "It says Unknown, shows no drift and does not auto-sync" + conditionsOf(app),
			Cause:    "Argo CD cannot compare: " + words,
			Fix:      fix.Fix{Text: text, Edits: []fix.Edit{fix.HardRefresh("Then refresh", app.ID())}},
		}}
	},
}

func conditionsOf(app *facts.Application) string {
	if len(app.Status.Errors()) == 0 {
		return "."
	}
	return ": " + quote(strings.Join(app.Status.Errors(), "; "))
}

func comparisonCause(message string) (words, text string) {
	switch {
	case strings.Contains(message, "app path does not exist"):
		return "its path is not in the repository", "Correct the source's path, or delete the Application."
	case strings.Contains(message, "field not declared in schema"):
		return "a manifest has a field that the schema does not declare",
			"Correct the field in Git. If it is valid, Argo CD's schema is older than the cluster's: restart the controller, or upgrade Argo CD."
	case strings.Contains(message, "duplicate entries for key"):
		return "a list in a manifest has one key twice", "Keep one of the items in Git."
	case strings.Contains(message, "dryrun mode"):
		return "the cluster refuses the dry run of its server-side diff", "Fix what the message names in Git."
	case strings.Contains(message, "unable to resolve parseableType"):
		return "it has no schema for a kind that it applies server-side",
			"If the CRD is installed, Argo CD read the cluster's schemas before that: restart the application controller."
	case containsAny(message, "unable to resolve", "reference not found"):
		return "its revision is not in the repository", "Correct targetRevision."
	case containsAny(message, "authentication required", "repository not found", "permission denied", "Permission denied"):
		return "the repository refuses it", "Correct the repository's URL or credentials."
	case containsAny(message, "not permitted in project", "do not match any of the allowed", "which does not exist"):
		return "its project does not allow it", "Correct the Application or its AppProject."
	case strings.Contains(message, "Failed to load live state"):
		return "it cannot read the cluster", "Repair the destination's connection or permissions."
	case strings.Contains(message, "Failed to load target state"):
		return "its source does not render", "Fix what the message names in Git."
	}
	return "it reports an error", "Fix what the message names."
}
