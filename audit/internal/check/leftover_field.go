package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
)

var leftoverField = &Check{
	ID: "leftover-field", Category: result.SilentDrift,
	Title:    "Left over from before",
	Meaning:  "Git has dropped the field, or another deployer set it before Argo CD adopted the object, and it is still live.",
	Evidence: "The field is only in the cluster, and its manager is another deployer, the object's creator or Argo CD itself, or an earlier revision has it.",
	Remedy:   "Remove the field once by hand, or declare it in Git.",

	explains: func(d *facts.Difference) bool {
		r := d.Resource
		switch {
		case !unseenAddition(d) || d.KnownJob() || d.Job != "":
			return false
		case d.Writer != nil:
			fromCreation := r.Creator != nil && r.Creator.Name == d.Writer.Name && r.WroteAtCreation(d.Writer)
			return d.Writer.Class == triage.Deployer || (fromCreation && !d.ByController())
		}
		// Admission's additions inside a list that Argo CD applies whole seem to be Argo CD's own.
		notByAdmission := len(r.Mutators) == 0 || (d.Path.UpTo(diff.Step.AppliedWhole) == nil && d.Path.Under("data"))
		return cameFromGit(d) || (d.OwnedByArgoCD() && notByAdmission)
	},
	describe: func(g group) Finding {
		finding := Finding{
			Severity: higher(result.Low, g.severity()),
			Summary:  fmt.Sprintf("%s. %s set it, and Argo CD has not removed it.", g.drift(), g.writerName()),
			Why:      "A sync removes only what Argo CD's own record of its last apply has, and this field is not in it.",
			Cause:    "Fields left behind by " + g.writerName(),
			Fix: fix.Fix{
				Text:    "Remove the field with the patch, or declare it in Git.",
				Warning: "A sync with Replace=true would remove it too, along with every other field that only the cluster has.",
				Edits:   g.undoOrDeclare(),
			},
		}
		if g.onlyControllerState() {
			finding.Fix.Text, finding.Fix.Warning = "Declare it in Git.", "A controller may depend on it, and it exists nowhere else. Do not remove it by hand."
		}
		if g.writer == nil {
			finding.Commit, finding.Cause = g.commit(), "Fields that Git dropped are still live"
			finding.Summary = fmt.Sprintf("%s still has %s, which Git dropped%s.", g.subject(), g.paths(), inCommit(finding.Commit))
		}
		inSecret := g.Key.Kind == "Secret" && g.first().Path.Under("data")
		if g.writer == nil && !inSecret && !slices.ContainsFunc(g.differences, cameFromGit) {
			finding.Summary = fmt.Sprintf("%s. Argo CD wrote it: from a revision beyond its history, or as what was then a default.", g.change())
			if g.atStake() == "" {
				finding.Severity = result.Low
			}
		}
		if g.first().NextSync() == argocd.Deletes {
			finding.Why = "Argo CD's comparison does not predict its removal, so it stays Synced and auto-sync does not start."
			finding.SyncWouldFix, finding.Fix = true, fix.Fix{Text: "Sync by hand, which removes it.", Edits: []fix.Edit{syncCommand(g.App)}}
		} else if inSecret {
			finding.Severity = higher(finding.Severity, result.Medium)
			finding.Why += " The server turns stringData into data, so a key that leaves stringData is never removed; use data to avoid that."
		}
		return finding
	},
}
