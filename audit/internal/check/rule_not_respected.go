package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ruleNotRespected = &Check{
	ID: "rule-not-respected", Category: result.MisleadingRule,
	Title:    "The next sync will overwrite an ignored value",
	Meaning:  "An ignore rule hides a controller's value, but syncs do not respect the rule. Any sync of the object sets the field back to Git's.",
	Evidence: "A rule covers a field that Git sets and a controller has changed, and the Application lacks RespectIgnoreDifferences=true. With ApplyOutOfSyncOnly=true, a Synced object is not at risk.",
	Remedy:   "Drop the field from Git, or add the sync option RespectIgnoreDifferences=true.",

	explains: func(d *facts.Difference) bool {
		return d.Ignored() && d.ByController() && d.NextSync() != argocd.Keeps
	},
	describe: func(g group) Finding {
		return Finding{
			Severity: higher(result.Low, lower(g.severity(), ignoredSeverity(g))),
			Summary:  fmt.Sprintf("%s. %s The next sync will set it back.", g.drift(), g.wrote()),
			Why:      fmt.Sprintf("%s only hides the difference. Without %s, a sync applies Git's value all the same.", capitalise(g.ruleEntry()), argocd.RespectOption),
			Cause:    "Syncs overwrite what " + g.culprit() + " writes under an ignore rule",
			Fix: fix.Fix{
				Text:    "Make syncs respect the rule, or drop the field from Git so that the controller alone sets it.",
				Warning: dropWarning(g),
				Edits:   []fix.Edit{fix.AddSyncOption{Option: argocd.RespectOption}},
			},
		}
	},
}
