package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
)

var untrackedResource = &Check{
	ID: "untracked-resource", Category: result.SilentDrift,
	Title:    "Made by hand beside an Application",
	Meaning:  "An object in an Application's destination namespace belongs to no Application and to no controller. It is reported once, under the first Application that deploys there.",
	Evidence: "It has no owner and no tracking mark, no Application has it in Git, and its first field manager is a person's tool. One that another deployer made, such as Helm, is only info.",
	Remedy:   "Add it to Git, or delete it.",

	explains: func(d *facts.Difference) bool { return d.Resource.Role == facts.Untracked },
	describe: func(g group) Finding {
		severity := result.Medium
		switch stake := g.first().Stake(); {
		case stake.Custom:
			severity = stake.Severity
		case g.writer != nil && g.writer.Class != triage.Person:
			severity = result.Info
		case stake.Severity != "":
			severity = result.High
		case g.Key.Kind == "Secret":
			// Secrets are often kept out of Git on purpose.
			severity = result.Low
		}
		made := "by hand"
		if g.writer != nil {
			made = "with " + g.writer.Name
		}
		return Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s was made %s in the namespace %s, and no Application has it.", g.subject(), made, g.Key.Namespace),
			Why:      "Argo CD looks only at objects that are in Git or carry its tracking mark.",
			Cause:    "Objects made " + made + " beside an Application",
			Fix: fix.Fix{
				Text:    "Add it to the Application's source if it is needed, or delete it.",
				Warning: "It is in no repository, so deleting it cannot be undone.",
				Edits:   []fix.Edit{deletion(g.Resource)},
			},
		}
	},
}
