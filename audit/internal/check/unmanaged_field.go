package check

import (
	"cmp"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var unmanagedField = &Check{
	ID: "unmanaged-field", Category: result.SilentDrift,
	Title:    "Added or changed outside Git",
	Meaning:  "The cluster has a field that Git lacks and that is no default, or a default was changed. Argo CD stays Synced, and no sync removes it.",
	Evidence: "The field is only in the cluster, and its value is not the server's default. managedFields names the writer; where it names none, the finding lists the admission webhooks and policies that match.",
	Remedy:   "Remove the field, or declare it in Git.",

	explains: unseenAddition,
	describe: func(g group) Finding {
		finding := Finding{
			Severity:     g.severity(),
			Summary:      fmt.Sprintf("%s. %s%s", g.change(), g.wrote(), g.stake()),
			Why:          "Argo CD compares only the fields that it applies. It does not see one that was added, and no sync removes it.",
			Cause:        capitalise(cmp.Or(g.atStake(), "a field")) + " was set outside Git by " + g.culprit(),
			SyncWouldFix: g.View.Effect(g.first().Difference, nil) == argocd.Deletes,
			Fix:          fix.Fix{Text: "Remove it with the patch, or declare it in Git if it is wanted.", Edits: g.undoOrDeclare()},
		}
		switch {
		case g.first().GitMaySetIt() && (g.SyncStatus() != argocd.Synced || !g.App.HasFreshVerdict()):
			finding.Summary = fmt.Sprintf("%s has %s, which Argo CD did not apply. %s%s", g.subject(), g.paths(), g.wrote(), g.stake())
			finding.Why = "Git was not read, and after a server-side apply nothing else tells a changed field from an added one."
			finding.Fix = fix.Fix{Text: "Look at Git. If it sets the field, a sync restores it. If not, remove the field or declare it."}
		case finding.Severity == result.Info:
			finding.Fix = fix.Fix{Text: "Nothing: this is the controller's job."}
		case g.blamesAdmission() && len(g.Managers) > 0:
			finding.Fix = fix.Fix{
				Text:  "Admission would add it again on any write, so no patch removes it. Exempt the object and then remove the field, or declare it in Git.",
				Edits: []fix.Edit{g.declare("Declare it in Git")},
			}
		case g.first().ByController() || g.blamesAdmission():
			finding.Fix.Warning = "What added it will add it again. If it is meant to, waive the finding or describe the manager in the config."
		}
		return finding
	},
}

func unseenAddition(d *facts.Difference) bool {
	addedField := d.Kind == diff.OnlyLive && !d.IsWhole()
	return addedField && !d.Shown && !d.Resource.RenderedDifferently()
}
