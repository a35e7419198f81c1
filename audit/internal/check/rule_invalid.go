package check

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleInvalid = &Check{
	ID: "rule-invalid", Category: result.MisleadingRule,
	Title:    "The rule is malformed, or backfires",
	Meaning:  "A jq expression does not parse or fails when it runs, a pointer is malformed, or a setting does not load. One that does not parse stops every comparison that loads it: in argocd-cm, those of all Applications. Or Argo CD passes over it without a word: an ignore annotation with anything but jsonPointers, a rule by manager on an object that misfits its schema, an unknown type in knownTypeFields. Or a sound rule backfires: it empties a map, or matches only the live object, which Argo CD then shows as a difference.",
	Evidence: "Each expression is compiled with gojq and run on both sides of every resource that the rule selects.",
	Remedy:   "Correct it. jq iterates with [], not [*], and []? passes over a list that is absent.",

	ignoresWriter: true,
	explains:      underOneSidedRule,
	describe:      func(g group) Finding { return describeOneSided(g.Resource) },
	inspect:       backfiringRules,
	review: func(u *RuleUse) *Finding {
		if finding := unreadAnnotation(u); finding != nil {
			return finding
		}
		severity, problems, corrections := result.Info, []string{}, map[string]string{}
		note := func(rank result.Severity, entry, corrected, format string, arguments ...any) {
			severity, problems, corrections[entry] = higher(severity, rank), append(problems, fmt.Sprintf(format, arguments...)), corrected
		}
		broken := u.Rule.BrokenJQ()
		for _, expression := range u.Rule.JQ {
			if reason, isBroken := broken[expression]; isBroken {
				note(result.Medium, expression, repairJQ(expression), "the expression %s does not compile (%s)", expression, reason)
			} else if reason := u.failures[expression]; reason != "" && u.touches[expression] && strings.Contains(reason, "cannot iterate over: null") {
				note(result.Info, expression, repairJQ(expression), "the expression %s is skipped on %s", expression, reason)
			} else if reason != "" {
				note(result.Low, expression, repairJQ(expression), "the expression %s fails on %s", expression, reason)
			}
		}
		for _, pointer := range u.Rule.JSONPointers {
			if !strings.HasPrefix(pointer, "/") {
				note(result.Low, pointer, repairPointer(pointer), "the pointer %q does not start with a slash", pointer)
			}
		}
		if u.Rule.Malformed != "" {
			severity, problems = result.Medium, append(problems, u.Rule.Malformed)
		}
		if len(problems) == 0 {
			return nil
		}
		finding := describeInvalid(u.subject()+" is invalid: "+strings.Join(problems, "; ")+".", severity, u.Rule.IsSystem(), u.Rule.BreaksComparison())
		corrected := u.rewritten(func(entry string) (string, bool) { return corrections[entry], corrections[entry] != "" })
		if !reflect.DeepEqual(corrected, u.Rule.Entries) {
			finding.Fix.Edits = []fix.Edit{fix.ReplaceRule{Title: "The corrected rule", Old: u.Rule, Selector: u.Rule.Selector, Entries: corrected}}
		}
		return &finding
	},
}

func describeInvalid(summary string, severity result.Severity, system, breaks bool) Finding {
	finding := Finding{
		Severity: severity, Summary: summary,
		Why:   "Argo CD skips the entry without a word, so what it was meant to hide is compared.",
		Cause: "An ignore rule is skipped",
		Fix:   fix.Fix{Text: "Correct the rule."},
	}
	switch {
	case breaks && system:
		finding.Severity, finding.Cause = result.High, "A setting breaks every comparison"
		finding.Why = "Argo CD loads it for every comparison, so all Applications turn Unknown and none auto-syncs."
	case breaks:
		finding.Why, finding.Cause = "Argo CD cannot compare this one Application at all: it says Unknown and does not auto-sync.", "An ignore rule breaks the comparison"
	}
	return finding
}

// InvalidSettings are the findings for the keys of argocd-cm that Argo CD cannot load, or drops a part of.
func InvalidSettings(settings *argocd.Settings) []result.Finding {
	var findings []result.Finding
	for _, fault := range settings.Faults {
		findings = append(findings, invalidSetting(fault, true))
	}
	for _, fault := range settings.Disregarded {
		findings = append(findings, invalidSetting(fault, false))
	}
	return findings
}

func invalidSetting(fault argocd.Fault, breaks bool) result.Finding {
	finding := describeInvalid(fmt.Sprintf("The key %s in argocd-cm is invalid: %s.", fault.Key, fault.Problem), result.Low, true, breaks)
	finding.Check, finding.Fix.Text = ruleInvalid, "Correct the key, or remove it."
	finding.Rule = &result.RuleRef{ID: "argocd-cm:" + fault.Key, DefinedIn: "argocd-cm, key " + fault.Key}
	return finding.Print()
}

var (
	jsonPathFilter = regexp.MustCompile(`\[\?\(@(\.\w+) *== *['"]([^'"]*)['"]\)\]`)
	plainIteration = regexp.MustCompile(`\[\*?\]\??`)
)

// repairJQ mends what people bring from JSONPath, and makes iteration pass over an absent list.
func repairJQ(expression string) string {
	if strings.HasPrefix(expression, "/") {
		return expression
	}
	repaired := "." + strings.TrimLeft(strings.Trim(expression, "{} "), "$.")
	if strings.HasPrefix(expression, "(") || strings.Contains(strings.SplitN(expression, ".", 2)[0], "(") {
		repaired = expression
	}
	repaired = jsonPathFilter.ReplaceAllString(plainIteration.ReplaceAllString(repaired, "[]?"), `[]? | select($1 == "$2") | `)
	repaired = strings.TrimSuffix(strings.ReplaceAll(repaired, "'", `"`), " | ")
	if !argocd.CompilesAsJQ(repaired) {
		return ""
	}
	return repaired
}

func repairPointer(pointer string) string {
	if strings.Contains(pointer, "/") || pointer == "" {
		return "/" + pointer
	}
	return "/" + strings.NewReplacer(".", "/", "[", "/", "]", "").Replace(strings.TrimLeft(pointer, "$."))
}
