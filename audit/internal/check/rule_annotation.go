package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// unreadAnnotation is the finding for an ignore annotation that Argo CD passes over, whole or in part, or nil.
func unreadAnnotation(u *RuleUse) *Finding {
	rule := u.Rule
	if rule.Annotated == nil || (rule.Void == "" && len(rule.UnknownKeys) == 0) {
		return nil
	}
	summary := fmt.Sprintf("%s has no effect: %s.", u.subject(), rule.Void)
	if rule.Void == "" {
		summary = fmt.Sprintf("%s takes jsonPointers only, so Argo CD drops its %s.", u.subject(), enumerate(rule.UnknownKeys, 3))
	}
	finding := describeInvalid(summary, result.Low, false, false)
	finding.Cause, finding.Fix.Text = "An ignore annotation is skipped", "Write it as YAML with a list under jsonPointers, or delete it."
	if meant := rule.Meant; len(meant.JSONPointers)+len(meant.JQ)+len(meant.Managers) > len(rule.JSONPointers) {
		finding.Fix = fix.Fix{
			Text:    "Move the rule to the Application's ignoreDifferences, which takes all three lists in every release.",
			Warning: "The rule then also hides changes that Git makes to these fields.",
			Edits:   []fix.Edit{fix.ReplaceRule{Title: "The rule", Old: rule, Selector: rule.Selector, Entries: rule.Meant}},
		}
	}
	return &finding
}
