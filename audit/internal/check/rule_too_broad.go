package check

import (
	"maps"
	"regexp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleTooBroad = &Check{
	ID: "rule-too-broad", Category: result.MisleadingRule,
	Title:    "The rule hides far too much",
	Meaning:  "A rule covers a whole spec, pod template, container or set of permissions, or trusts Argo CD's own manager. Releases and tampering both go unseen.",
	Evidence: "What the rule takes out of an object in Git includes one of those nodes.",
	Remedy:   "Replace it with the narrowest rule that covers what controllers really change.",

	review: func(u *RuleUse) *Finding {
		broad := maps.Clone(u.broad)
		for _, manager := range u.Rule.Managers {
			if argocd.IsManager(manager) && u.Rule.Trusts(manager) && u.Matches > 0 {
				broad[manager] = "every value that Argo CD itself applied"
			}
		}
		if len(broad) == 0 {
			return nil
		}
		var problems []string
		for _, entry := range slices.Sorted(maps.Keys(broad)) {
			problems = append(problems, entry+" covers "+broad[entry])
		}
		narrow := u.rewritten(func(entry string) (string, bool) { return "", broad[entry] != "" })
		narrow.JSONPointers, narrow.JQ = union(narrow.JSONPointers, u.needed.JSONPointers), union(narrow.JQ, u.needed.JQ)
		replacement := fix.ReplaceRule{Title: "The narrowest rule", Old: u.Rule, Selector: u.Rule.Selector, Entries: narrow}
		finding := &Finding{
			Severity: result.Medium,
			Summary:  u.subject() + " is too broad: " + enumerate(problems, 3) + ".",
			Why:      "Argo CD stays Synced whatever changes there, in Git or in the cluster.",
			Cause:    "An ignore rule is too broad",
			Fix: fix.Fix{
				Text:    "Replace it with the narrowest rule that covers what controllers change there today.",
				Warning: "Auto-sync then applies all that the rule has held back. Try it with --what-if first.",
				Edits:   []fix.Edit{replacement},
			},
		}
		if replacement.Deletes() {
			finding.Fix.Text = "Delete the rule: no controller changes anything under it today."
		}
		return finding
	},
}

var broadNodes = []struct {
	pointer *regexp.Regexp
	what    string
}{
	{regexp.MustCompile(`^$`), "the whole object"},
	{regexp.MustCompile(`^/spec$`), "the whole spec"},
	{regexp.MustCompile(`^/spec(/jobTemplate(/spec)?|(/jobTemplate/spec)?/template(/spec)?)$`), "the whole pod template"},
	{regexp.MustCompile(`/spec/containers(/\d+)?$`), "whole containers"},
	{regexp.MustCompile(`^/(rules|subjects|roleRef)$`), "a whole set of permissions"},
	{regexp.MustCompile(`^/webhooks(/\d+)?$`), "whole webhooks"},
}

// breadth says what too much an entry takes out of the resource in Git, or gives "".
func breadth(r *facts.Resource, cover argocd.Cover) string {
	if r.Target.Content["aggregationRule"] != nil {
		return ""
	}
	for _, removal := range r.View.FromGit {
		for _, node := range broadNodes {
			if removal.Rule == cover.Rule && removal.Entry == cover.Entry && node.pointer.MatchString(removal.Pointer) {
				return node.what
			}
		}
	}
	return ""
}
