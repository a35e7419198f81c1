package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// backfiringRules finds sound rules that Argo CD itself trips over.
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
	if outOfSyncWithNoDifference(r) && oneSidedRemoval(r) != nil {
		return new(describeOneSided(r))
	}
	if r.VoidRule != nil {
		return describeVoidRule(r)
	}
	if !r.View.DryRunsWithoutIgnored() || !outOfSyncWithNoDifference(r) {
		return nil
	}
	emptied, removal := r.View.Emptied(slices.Concat(r.View.FromGit, r.RemovalsByManager()))
	if removal == nil {
		return nil
	}
	return describeEmptied(r, removal.Rule, emptied, dryRunFix())
}

func describeEmptied(r *facts.Resource, rule *argocd.Rule, emptied string, remedy fix.Fix) *Finding {
	return &Finding{
		Severity: result.Low, Rule: refOf(rule),
		Summary: fmt.Sprintf("An ignore rule takes out all that Git has under %s of %s, and that itself keeps it OutOfSync.", emptied, r.Key),
		Why:     "Argo CD predicts that an apply removes the emptied map, and shows that as a difference.",
		Cause:   "An ignore rule empties a map", Fix: remedy,
	}
}

func describeVoidRule(r *facts.Resource) *Finding {
	void := r.VoidRule
	remedy := fix.Fix{Text: "Name the fields in the rule, in place of the manager."}
	if len(void.Written) > 0 {
		remedy.Edits = []fix.Edit{fix.IgnoreRule(r.Key, void.Written)}
	}
	if void.Emptied != "" {
		return describeEmptied(r, void.Rule, void.Emptied, remedy)
	}
	finding := &Finding{
		Severity: result.Low, Rule: refOf(void.Rule),
		Summary: fmt.Sprintf("The ignore rule for the manager %s should cover all that differs in %s, and Argo CD says OutOfSync.", enumerate(void.Rule.Managers, 3), r.Key),
		Why: "Argo CD drops managedFieldsManagers without a word for an object that it cannot read by its schema. " +
			"We find no such fault here, but its schema may be older than the cluster's.",
		Cause: "A rule by manager is void", Fix: remedy,
	}
	if void.Misfit != "" {
		finding.Summary = fmt.Sprintf("The ignore rule for the manager %s is void on %s, which %s.", enumerate(void.Rule.Managers, 3), r.Key, void.Misfit)
		finding.Why = "Argo CD drops managedFieldsManagers without a word for an object that it cannot read by its schema."
		finding.Fix.Text = "Correct the object. Or name the fields in the rule, in place of the manager."
	}
	return finding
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
