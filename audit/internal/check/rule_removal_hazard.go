package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleRemovalHazard = &Check{
	ID: "rule-removal-hazard", Category: result.MisleadingRule,
	Title:    "Narrowing the rule would delete a value",
	Meaning:  "A sync that respected an ignore rule copied a value that only the cluster has into last-applied. If the rule is narrowed or removed, the next sync deletes that value: replicas fall to 1.",
	Evidence: "A pointer or jq expression covers a field that Git lacks, no person wrote it, and last-applied has it. With server-side apply, Argo CD has become its only owner.",
	Remedy:   "Take the field out of last-applied, or declare it in Git, before you change the rule.",

	explains: func(d *facts.Difference) bool {
		ignoredByPath := d.Ignored() && !d.Covers[0].ByManager
		if d.Kind != diff.OnlyLive || !ignoredByPath || d.ByPerson() {
			return false
		}
		view := d.Resource.View
		copied := d.ValueIn(view.LastApplied) != nil
		if view.AppliesServerSide() {
			copied = view.SoleApplier(d.Difference) && d.Path.UpTo(diff.Step.AppliedWhole) == nil
		}
		return copied && (d.ByController() || d.HiddenOrigin() != facts.InGit)
	},
	describe: func(g group) Finding {
		outcome, severity := "delete it", result.Low
		if g.first().Path.Under("spec", "replicas") {
			outcome, severity = "scale it to 1", result.Medium
		}
		finding := Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s has %s in last-applied and not in Git. Without the ignore rule, the next sync would %s.", g.subject(), g.paths(), outcome),
			Why: fmt.Sprintf("With %s, a sync applies the live value of what %s covers, and so records it in last-applied. "+
				"Once nothing covers it, Argo CD takes it for a field that was removed from Git. A rule by manager does not prevent that.", argocd.RespectOption, g.ruleEntry()),
			Cause: "Live values were copied into last-applied under " + g.ruleHeadline(),
			Fix: fix.Fix{
				Text: "To narrow or remove the rule safely: 1. switch auto-sync off; 2. change the rule; 3. take the field out of last-applied; " +
					"4. switch auto-sync on again. Until you want to change the rule, nothing needs doing.",
				Warning: fmt.Sprintf("Do not change the rule, or drop %s, first: the next sync would %s.", argocd.RespectOption, outcome),
				Edits:   []fix.Edit{fix.ForgetLastApplied{Title: "Take it out of last-applied", Object: g.Key, Fields: g.plain()}},
			},
		}
		if g.View.AppliesServerSide() {
			describeSoleOwner(&finding, g, outcome)
		} else if !g.App.RespectsIgnoreRules() {
			finding.Severity = higher(finding.Severity, result.Medium)
			finding.Summary = fmt.Sprintf("%s has %s in last-applied and not in Git, and syncs do not respect the ignore rule: the next one will %s.", g.subject(), g.paths(), outcome)
			finding.Fix.Text, finding.Fix.Warning = "Take the field out of last-applied before the next sync.", ""
		}
		return finding
	},
}

func describeSoleOwner(finding *Finding, g group, outcome string) {
	finding.Summary = fmt.Sprintf("%s has %s, which is not in Git and which Argo CD alone now owns. Without the ignore rule, the next sync would %s.", g.subject(), g.paths(), outcome)
	finding.Why = fmt.Sprintf("With %s, a sync applies the live value of what %s covers. A server-side apply removes a field that its only owner stops applying.", argocd.RespectOption, g.ruleEntry())
	finding.Fix.Text = "To narrow or remove the rule safely: 1. switch auto-sync off; 2. change the rule; 3. declare the value in Git, or wait until its controller " +
		"has written it again and so owns it; 4. switch auto-sync on again. Until you want to change the rule, nothing needs doing."
	finding.Fix.Edits = []fix.Edit{g.declare("Step 3: the value to declare")}
}
