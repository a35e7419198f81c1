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

// oneSidedRemoval finds a node that an expression takes out of live and leaves in Git, as its condition holds only in
// the cluster. Argo CD then finds the node missing.
func oneSidedRemoval(r *facts.Resource) *argocd.Removal {
	if r.View == nil || r.Role != facts.Compared || r.SyncStatus() != argocd.OutOfSync {
		return nil
	}
	for i, removal := range r.View.FromLive {
		alsoFromGit := slices.ContainsFunc(r.View.FromGit, func(other argocd.Removal) bool {
			return other.Covers(removal.Pointer) || (other.Rule == removal.Rule && other.Entry == removal.Entry)
		})
		// Git may have another item at the index of one that only live has.
		onlyLive := slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool {
			return d.Kind == diff.OnlyLive && argocd.Within(removal.Pointer, d.Path.LivePointer())
		})
		inGit := argocd.ValueAt(r.Target.Content, argocd.PointerTokens(removal.Pointer)) != nil
		staysInGit := inGit && !alsoFromGit
		if slices.Contains(removal.Rule.JQ, removal.Entry) && staysInGit && !onlyLive {
			return &r.View.FromLive[i]
		}
	}
	return nil
}

func underOneSidedRule(d *facts.Difference) bool {
	if !d.Shown || d.IsWhole() {
		return false
	}
	removal := oneSidedRemoval(d.Resource)
	return removal != nil && removal.Covers(d.Path.Pointer())
}

func describeOneSided(r *facts.Resource) Finding {
	removal := oneSidedRemoval(r)
	finding := Finding{
		Severity: result.Low, Rule: refOf(removal.Rule),
		Summary: fmt.Sprintf("The expression %s matches only the live %s %s, so it makes a difference of its own at %s.", removal.Entry, r.Key.Kind, r.Key.Name, removal.Pointer),
		Why:     "Argo CD runs an expression on each side alone. Its condition holds in the cluster and not in Git, so the live value is taken out, Git's stays, and it looks missing.",
		Cause:   "An ignore rule matches only one side",
		Fix:     fix.Fix{Text: "Select by something that Git has too, or name just the fields that the controller changes."},
	}
	var narrow argocd.Entries
	for _, d := range r.Differences {
		if d.Noise == nil && d.ByController() && removal.Covers(d.Path.Pointer()) {
			fix.Narrowest(&narrow, d.Path)
		}
	}
	if rule := removal.Rule; len(narrow.JSONPointers)+len(narrow.JQ) > 0 && strings.Contains(removal.Entry, "select") {
		entries := rule.Entries
		others := slices.DeleteFunc(slices.Clone(rule.JQ), func(expression string) bool { return expression == removal.Entry })
		entries.JSONPointers, entries.JQ = union(rule.JSONPointers, narrow.JSONPointers), union(others, narrow.JQ)
		finding.Fix.Edits = []fix.Edit{fix.ReplaceRule{Title: "The narrowest rule", Old: rule, Selector: rule.Selector, Entries: entries}}
	}
	return finding
}
