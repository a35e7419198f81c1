package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var equivalentValue = &Check{
	ID: "equivalent-value", Category: result.Stuck,
	Title:    "The same value, spelt or ordered differently",
	Meaning:  "The cluster has what Git asks for, in another spelling (1000m and 1) or order. Argo CD compares the text, and stays OutOfSync.",
	Evidence: "Argo CD says OutOfSync, and the values are equal as quantities or durations, or the lists have the same items.",
	Remedy:   "Write the value in Git as the cluster has it.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		// Where Git has just reordered a list, a sync ends the difference.
		reorderedInCluster := d.Nature == diff.Order && (d.Writer != nil || d.WasApplied())
		return showing(d) && (d.Nature == diff.Spelling || reorderedInCluster)
	},
	describe: func(g group) Finding {
		return Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s has the same %s as Git, in another spelling or order.", g.subject(), g.paths()),
			Why:      "The server or a controller writes the value back in its canonical form, and Argo CD compares the text.",
			Cause:    "A " + g.Key.Kind + " is written back in canonical form",
			Fix: fix.Fix{
				Text:  "Write it in Git as the cluster has it. For quantities in a custom resource, knownTypeFields in argocd-cm works too.",
				Edits: []fix.Edit{g.declare("The canonical form")},
			},
		}
	},
}
