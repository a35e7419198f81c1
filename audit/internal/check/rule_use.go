package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// RuleUse is what one ignore rule did to the resources that it met. Uses of a rule in argocd-cm add up.
type RuleUse struct {
	Rule    *argocd.Rule
	Matches int
	// Hides lists the differences that Argo CD would show without the rule.
	Hides []result.Location

	// uncertain says that some of its resources could not be compared.
	uncertain bool
	// touches, failures, broad and misses are by entry: a pointer, an expression or a manager's name.
	touches  map[string]bool
	failures map[string]string
	broad    map[string]string
	misses   map[string]nearMiss
	// meant is the selector that would have matched, where it matches nothing.
	meant *selectorMiss
	// needed covers what controllers really change under the rule.
	needed         argocd.Entries
	swallowsChange bool
}

// NewRuleUse is the use of a rule that has met nothing.
func NewRuleUse(rule *argocd.Rule) *RuleUse {
	return &RuleUse{Rule: rule, touches: map[string]bool{}, failures: map[string]string{}, broad: map[string]string{}, misses: map[string]nearMiss{}}
}

// UseOf examines one rule in one Application, given the Application's findings.
func UseOf(rule *argocd.Rule, app *facts.Application, findings []Finding) *RuleUse {
	use := NewRuleUse(rule)
	met := map[kube.Key]bool{}
	for _, r := range app.Resources {
		if r.Role != facts.Compared {
			continue
		}
		met[r.Key] = true
		switch {
		case !rule.Selects(r.Key):
			use.meant = cmp.Or(use.meant, missedSelector(rule, r))
		case r.View != nil:
			use.Matches++
			use.examine(r)
		default:
			use.Matches, use.uncertain = use.Matches+1, true
		}
	}
	for verdict := range app.Status.Resources.All() {
		notCompared := verdict.InGit() && !met[verdict.Key]
		if notCompared && rule.Selects(verdict.Key) && !app.OtherShard {
			use.Matches, use.uncertain = use.Matches+1, true
		}
	}
	use.uncertain = use.uncertain || (len(app.Resources) == 0 && !rule.IsSystem())
	use.swallowsChange = slices.ContainsFunc(findings, func(f Finding) bool {
		return f.Check == ignoredGitChange && f.Rule.ID == rule.ID
	})
	return use
}

func (u *RuleUse) examine(r *facts.Resource) {
	measured := map[string]bool{}
	for _, removal := range slices.Concat(r.View.FromGit, r.View.FromLive) {
		if removal.Rule == u.Rule && !measured[removal.Entry] {
			u.touches[removal.Entry], measured[removal.Entry] = true, true
			if what := breadth(r, argocd.Cover{Rule: u.Rule, Entry: removal.Entry}); what != "" {
				u.broad[removal.Entry] = what
			}
		}
	}
	for _, failure := range r.View.Failures {
		if failure.Rule == u.Rule && u.failures[failure.Entry] == "" {
			u.failures[failure.Entry] = fmt.Sprintf("%s: %s", r.Key, failure.Message)
		}
	}
	for _, manager := range u.Rule.Managers {
		// Without managedFields in the snapshot, no name can be called wrong.
		if len(r.Managers) == 0 || slices.ContainsFunc(r.Managers, func(m diff.Manager) bool { return m.Name == manager }) {
			u.touches[manager] = true
		}
	}
	u.findMisses(r)
	for _, d := range r.Differences {
		u.examineDifference(d)
	}
}

func (u *RuleUse) examineDifference(d *facts.Difference) {
	own := func(cover argocd.Cover) bool { return cover.Rule == u.Rule }
	if !slices.ContainsFunc(d.Covers, own) {
		return
	}
	if d.Noise == nil && d.ByController() {
		fix.Narrowest(&u.needed, d.Path)
	}
	if d.Visibility == argocd.Seen && !slices.ContainsFunc(d.Covers, func(cover argocd.Cover) bool { return !own(cover) }) {
		u.Hides = append(u.Hides, Locate(d))
	}
}

// Locate places a difference for the inventory and for a what-if.
func Locate(d *facts.Difference) result.Location {
	return result.Location{Application: result.ApplicationID(d.Resource.App.ID()), Resource: *Named(d.Resource.Key), Path: d.Path.String()}
}

// Add joins the use of the same rule in another Application. Of two examples it keeps the first in sorted order, so
// that the sum does not depend on the order of adding.
func (u *RuleUse) Add(other *RuleUse) {
	u.Matches += other.Matches
	u.Hides = append(u.Hides, other.Hides...)
	u.uncertain, u.swallowsChange = u.uncertain || other.uncertain, u.swallowsChange || other.swallowsChange
	maps.Copy(u.touches, other.touches)
	keepLeast(u.failures, other.failures, func(text string) string { return text })
	keepLeast(u.broad, other.broad, func(text string) string { return text })
	keepLeast(u.misses, other.misses, func(miss nearMiss) string { return miss.corrected + miss.problem })
	if other.meant != nil && (u.meant == nil || fmt.Sprint(*other.meant) < fmt.Sprint(*u.meant)) {
		u.meant = other.meant
	}
	u.needed.JSONPointers = union(u.needed.JSONPointers, other.needed.JSONPointers)
	u.needed.JQ = union(u.needed.JQ, other.needed.JQ)
}

func keepLeast[V comparable](into, from map[string]V, rank func(V) string) {
	for entry, value := range from {
		if kept, has := into[entry]; !has || rank(value) < rank(kept) {
			into[entry] = value
		}
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Review runs the checks on a rule.
func (u *RuleUse) Review() []Finding {
	var findings []Finding
	for _, c := range all {
		if c.review == nil {
			continue
		}
		if finding := c.review(u); finding != nil {
			finding.Check, finding.Rule = c, refOf(u.Rule)
			if u.Rule.Annotated != nil {
				finding.Resource = Named(u.Rule.Annotated.Key)
			}
			findings = append(findings, *finding)
		}
	}
	return findings
}

// subject names the rule for the start of a sentence.
func (u *RuleUse) subject() string {
	if u.Rule.IsSystem() {
		return "The rule " + u.Rule.SettingKey + " in argocd-cm"
	}
	if u.Rule.Annotated != nil {
		return capitalise(u.Rule.DefinedIn)
	}
	return "The rule for " + strings.TrimPrefix(u.Rule.Group+"/"+u.Rule.Kind, "/")
}

// rewritten is the rule's entries with some replaced. A replacement is filed by its own syntax, or dropped if empty.
func (u *RuleUse) rewritten(replace func(entry string) (string, bool)) argocd.Entries {
	var entries argocd.Entries
	keep := func(list *[]string, entry string) {
		if replacement, replaced := replace(entry); replaced {
			entry = replacement
			if strings.HasPrefix(entry, "/") {
				list = &entries.JSONPointers
			} else if strings.HasPrefix(entry, ".") {
				list = &entries.JQ
			}
		}
		if entry != "" && !slices.Contains(*list, entry) {
			*list = append(*list, entry)
		}
	}
	for _, pointer := range u.Rule.JSONPointers {
		keep(&entries.JSONPointers, pointer)
	}
	for _, expression := range u.Rule.JQ {
		keep(&entries.JQ, expression)
	}
	for _, manager := range u.Rule.Managers {
		keep(&entries.Managers, manager)
	}
	return entries
}

// MarkUncertain says that the rule may match resources that it has not met, so that it is not called unused.
func (u *RuleUse) MarkUncertain() { u.uncertain = true }
