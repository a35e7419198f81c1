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
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// backfiringRules finds sound rules that Argo CD itself trips over, and that leave a resource OutOfSync.
func backfiringRules(app *facts.Application, _ []Finding) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		if finding := backfire(r); finding != nil {
			finding.Resource = resourceOf(r)
			findings = append(findings, *finding)
		}
	}
	return findings
}

func backfire(r *facts.Resource) *Finding {
	if r.View == nil || !outOfSyncWithNoDifference(r) {
		return nil
	}
	var removals []argocd.Removal
	var byManager []diff.Difference
	for _, d := range r.Differences {
		if d.Ignored() && d.Covers[0].ByManager {
			removals, byManager = append(removals, argocd.Removal{Rule: d.Covers[0].Rule, Pointer: d.Path.GitPointer()}), append(byManager, d.Difference)
		}
	}
	remedy := fix.Fix{Text: "Name the fields in the rule, in place of the manager.", Edits: []fix.Edit{fix.IgnoreRule(r.Key, byManager)}}
	if r.View.DryRunsWithoutIgnored() {
		removals, remedy = slices.Concat(r.View.FromGit, removals), dryRunFix()
	}
	emptied, removal := r.View.Emptied(removals)
	if removal == nil {
		return nil
	}
	return &Finding{
		Severity: result.Low, Rule: refOf(removal.Rule),
		Summary: fmt.Sprintf("An ignore rule takes out all that Git has under %s of %s, and that itself keeps it OutOfSync.", emptied, r.Key),
		Why:     "Argo CD predicts that an apply removes the emptied map, and shows that as a difference.",
		Cause:   "An ignore rule empties a map", Fix: remedy,
	}
}

func ruleSpoilsDryRun(r *facts.Resource) bool {
	reason := dryRunRefusal(r)
	return r.View.DryRunsWithoutIgnored() && (strings.Contains(reason, "Required value") || strings.Contains(reason, `Invalid value: "null"`))
}

func describeSpoiltDryRun(r *facts.Resource) Finding {
	return Finding{
		Severity: result.Medium, Rule: refOf(r.View.FromGit[0].Rule),
		Summary: fmt.Sprintf("Argo CD cannot compare this Application: an ignore rule takes a required field out of %s.", r.Key),
		Why:     "Before " + argoversion.RulesAfterDryRun.Releases() + ", a server-side diff sends the object without its ignored fields. The server refused that with " + quote(dryRunRefusal(r)),
		Cause:   "Ignore rules break the server-side diff", Fix: dryRunFix(),
	}
}

func dryRunFix() fix.Fix {
	return fix.Fix{
		Text:  "Upgrade Argo CD to " + argoversion.RulesAfterDryRun.Releases() + " or later, or switch server-side diff off for this Application.",
		Edits: []fix.Edit{fix.SetCompareOptions{Title: "On the Application", Options: "ServerSideDiff=false"}},
	}
}
