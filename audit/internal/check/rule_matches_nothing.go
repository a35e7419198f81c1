package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleMatchesNothing = &Check{
	ID: "rule-matches-nothing", Category: result.MisleadingRule,
	Title:    "The rule matches nothing",
	Meaning:  "A rule has no effect: its group, key, name or escaping is wrong, or no such manager writes. With no near miss it is merely unused, and only info.",
	Evidence: "The rule selects no resource, or one of its entries finds nothing in any that it selects, while a small correction would.",
	Remedy:   "Correct the rule as the finding shows, or delete it.",

	review: func(u *RuleUse) *Finding {
		if u.Rule.BreaksComparison() || u.Rule.Void != "" {
			return nil
		}
		selector, problems := u.Rule.Selector, u.keyProblems()
		if meant := cmp.Or(u.meant, malformedSelector(u.Rule)); u.Matches == 0 && meant != nil {
			selector, problems = meant.selector, append(problems, meant.problem)
		}
		for _, entry := range slices.Sorted(maps.Keys(u.misses)) {
			if !u.touches[entry] {
				problems = append(problems, u.misses[entry].problem)
			}
		}
		if len(problems) == 0 {
			return u.unused()
		}
		corrected := u.rewritten(func(entry string) (string, bool) {
			miss, missed := u.misses[entry]
			return miss.corrected, missed && !u.touches[entry]
		})
		finding := &Finding{
			Severity: result.Low,
			Summary:  u.subject() + " misses its mark: " + strings.Join(problems, "; ") + ".",
			Why:      "Argo CD says nothing about a rule that matches nothing, and compares what it was meant to hide.",
			Cause:    "An ignore rule matches nothing",
			Fix:      fix.Fix{Text: "Correct the rule, or delete it if nothing needs it.", Edits: []fix.Edit{fix.ReplaceRule{Title: "The corrected rule", Old: u.Rule, Selector: selector, Entries: corrected}}},
		}
		if u.Rule.IsSystem() && selector != u.Rule.Selector {
			finding.Fix.Text = "Rename the key to " + argocd.SplitKeyFor(selector.Group, selector.Kind) + ", or delete it if nothing needs it."
		}
		return finding
	},
}

func (u *RuleUse) keyProblems() []string {
	if u.Rule.Annotated != nil {
		// What an annotation cannot hold is rule-invalid's.
		return nil
	}
	var problems []string
	for _, key := range u.Rule.UnknownKeys {
		problem := fmt.Sprintf("Argo CD drops the unknown key %q", key)
		if near := closest(key, argocd.RuleKeys); near != "" {
			problem += " (did you mean " + near + "?)"
		} else if u.Rule.IsSystem() && slices.Contains(argocd.RuleKeys, key) {
			problem += ", which only an Application's rule can have"
		}
		problems = append(problems, problem)
	}
	if u.Rule.ManagersUnread && len(u.Rule.Managers) > 0 && u.Matches > 0 {
		problems = append(problems, "Argo CD reads managedFieldsManagers only under a key with a literal group and kind (_Kind for the core group), or under all")
	}
	return problems
}

func (u *RuleUse) unused() *Finding {
	invalid := len(u.failures) > 0 || slices.ContainsFunc(u.Rule.JSONPointers, func(pointer string) bool { return !strings.HasPrefix(pointer, "/") })
	if u.uncertain || invalid || len(u.touches) > 0 {
		return nil
	}
	what := "selects no resource"
	if u.Matches > 0 {
		what = "finds nothing in the resources that it selects"
	}
	return &Finding{
		Severity: result.Info,
		Summary:  u.subject() + " is unused: it " + what + ".",
		Why:      "It has no effect today, and will hide whatever comes to match it.",
		Cause:    "An ignore rule is unused",
		Fix:      fix.Fix{Text: "Delete the rule, unless it is there for something still to come."},
	}
}
