package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var serverDefault = &Check{
	ID: "server-default", Category: result.Stuck,
	Title:    "A default shows as a difference",
	Meaning:  "The server fills in defaults inside a list that is applied whole. Argo CD's prediction lacks them, so it stays OutOfSync.",
	Evidence: "Argo CD says OutOfSync, and the values that only the cluster has equal the defaults of the schema.",
	Remedy:   "Spell the defaults out in Git, or switch server-side diff on.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		return showing(d) && d.Kind == diff.OnlyLive && (d.Nature != diff.RealChange || d.AsServerStoredIt())
	},
	describe: func(g group) Finding {
		return Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s differs from Git only by the server's defaults for %s.", g.subject(), g.paths()),
			Why:      "Argo CD predicts that an apply replaces this part whole, and does not know that the server then fills the defaults in again.",
			Cause:    "Defaults of a " + g.Key.Kind + " show as differences",
			Fix: fix.Fix{
				Text:  "Spell the defaults out in Git, or let the server make the prediction.",
				Edits: []fix.Edit{g.restate("The values to spell out"), fix.SetCompareOptions{Title: "Or, on the Application", Options: "ServerSideDiff=true"}},
			},
		}
	},
}
