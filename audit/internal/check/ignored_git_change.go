package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ignoredGitChange = &Check{
	ID: "ignored-git-change", Category: result.SilentDrift,
	Title:    "An ignore rule swallowed a change in Git",
	Meaning:  "Git changed a field that an ignore rule covers. Argo CD stayed Synced, and the change never reached the cluster.",
	Evidence: "A rule covers the difference, and the live value is one that Git had before: by renders of the revisions in status.history, and of the commits that changed the source.",
	Remedy:   "Narrow the rule to what a controller really changes, then sync. Or apply the change once by hand.",

	ignoresWriter: true,
	explains:      func(d *facts.Difference) bool { return d.Ignored() && d.HiddenOrigin() == facts.InGit },
	describe: func(g group) Finding {
		commit := g.commit()
		finding := Finding{
			Severity: result.High,
			Summary:  fmt.Sprintf("%s. Git changed%s, and the change never arrived.", g.change(), inCommit(commit)),
			Why:      capitalise(g.ruleEntry()) + " takes the field out of both sides, so " + effectOfHiding(g.Resource),
			Cause:    "Changes in Git are swallowed by " + g.ruleHeadline(),
			Commit:   commit,
			Fix: fix.Fix{
				Text:    "Sync to deliver the change. Then narrow the rule so that it no longer covers this field, or the next change will be swallowed too.",
				Warning: "Before you narrow the rule, see what else it hides with --what-if.",
				Edits:   append([]fix.Edit{syncCommand(g.App)}, g.narrowRule()...),
			},
			SyncWouldFix: !g.App.RespectsIgnoreRules(),
		}
		if g.App.RespectsIgnoreRules() {
			finding.Why += " With " + argocd.RespectOption + ", a sync writes the live value back."
			finding.Fix.Text = "Deliver the change once with the patch. Or narrow the rule so that it no longer covers this field, then sync."
			finding.Fix.Edits = append([]fix.Edit{g.undo()}, g.narrowRule()...)
		}
		if cover := g.first().Covers[0]; !cover.ByManager && len(cover.Rule.Managers) > 0 {
			finding.Why += " The rule also lists managers, but those do not narrow it: its lists combine by OR."
		}
		return finding
	},
}

// effectOfHiding goes by Argo CD's own verdict, which may have other grounds than this field.
func effectOfHiding(r *facts.Resource) string {
	if status := r.SyncStatus(); status != argocd.Synced && status != "" {
		return "Argo CD does not show this change. It says " + status + " all the same."
	}
	return "Argo CD stays Synced and auto-sync does not start."
}
