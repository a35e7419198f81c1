package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var equivalentValue = &Check{
	ID: "equivalent-value", Category: result.Stuck,
	Title:    "The same value, spelt or ordered differently",
	Meaning:  "The cluster has what Git asks for, in another spelling (1000m and 1) or order. Argo CD compares the text, and stays OutOfSync.",
	Evidence: "Argo CD says OutOfSync, and the values are equal as quantities or durations, or the lists have the same items. Or Argo CD applied Git's value and is still its only writer, so the server stored it otherwise.",
	Remedy:   "Write the value in Git as the cluster has it.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		// Where Git has just reordered a list, a sync ends the difference.
		reorderedInCluster := d.Nature == diff.Order && (d.Writer != nil || d.WasApplied())
		storedOtherwise := d.Kind == diff.Changed && d.AsServerStoredIt()
		if storedOtherwise && predictedByArgoCD(d) {
			return true
		}
		return showing(d) && (d.Nature == diff.Spelling || reorderedInCluster || storedOtherwise)
	},
	describe: func(g group) Finding {
		finding := Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s has the same %s as Git, in another spelling or order.", g.subject(), g.paths()),
			Why:      "The server or a controller writes the value back in its canonical form, and Argo CD compares the text.",
			Cause:    "A " + g.Key.Kind + " is written back in canonical form",
			Fix: fix.Fix{
				Text:  "Write it in Git as the cluster has it. For quantities in a custom resource, knownTypeFields in argocd-cm works too.",
				Edits: []fix.Edit{g.restate("The canonical form")},
			},
		}
		if g.first().Nature == diff.RealChange {
			finding.Summary = g.change() + ". That is how the server stores Git's value."
			finding.Why = "Argo CD applied Git's value and nothing has written since. The server rounds or normalises it, so no sync ends the difference."
			finding.Fix.Text = "Write it in Git as the cluster has it."
		}
		return finding
	},
}

// predictedByArgoCD is true where it says Synced, as its own defaulting or dry run stores the value otherwise too.
// Last-applied must have Git's value, or else our render may be what differs.
func predictedByArgoCD(d *facts.Difference) bool {
	return d.Resource.SyncStatus() == argocd.Synced && d.Shown && !d.LiveIsAsApplied()
}
