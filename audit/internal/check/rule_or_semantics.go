package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleOrSemantics = &Check{
	ID: "rule-or-semantics", Category: result.MisleadingRule,
	Title:    "Managers do not narrow pointers",
	Meaning:  "A rule lists managers beside pointers or jq, which reads as “these fields, when this manager owns them”. Argo CD combines the lists by OR: it ignores the fields whoever changes them, Git included, and also every other field of that manager.",
	Evidence: "One rule has managedFieldsManagers and also jsonPointers or jqPathExpressions.",
	Remedy:   "Keep only the managers. Check for rule-removal-hazard findings first.",

	review: func(u *RuleUse) *Finding {
		paths := slices.Concat(u.Rule.JSONPointers, u.Rule.JQ)
		if len(u.Rule.Managers) == 0 || len(paths) == 0 {
			return nil
		}
		severity := result.Low
		if u.swallowsChange {
			severity = result.Medium
		}
		return &Finding{
			Severity: severity,
			Summary: fmt.Sprintf("%s ignores %s whoever changes it, not only when %s does.",
				u.subject(), enumerate(paths, 3), enumerate(u.Rule.Managers, 3)),
			Why:   "A rule's lists combine by OR, not AND. The paths are taken out of both sides, so changes to them in Git are hidden too.",
			Cause: "An ignore rule pairs managers with paths",
			Fix: fix.Fix{
				Text:    "Keep only the managers: a field is then ignored just while one of them owns it. If both are meant, an Application can say so in two rules.",
				Warning: "Narrowing the rule can make the next sync delete live values, and scale workloads to 1. Settle its rule-removal-hazard findings first, and try it with --what-if.",
				Edits:   []fix.Edit{fix.ReplaceRule{Title: "The rule as it was meant", Old: u.Rule, Selector: u.Rule.Selector, Entries: argocd.Entries{Managers: u.Rule.Managers}}},
			},
		}
	},
}
