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
		made := "by hand"
		if g.writer != nil {
			made = "with " + g.writer.Name
		}
		finding := Finding{
			Severity: untrackedSeverity(g),
			Summary:  fmt.Sprintf("%s was made %s in the namespace %s, and no Application has it.", g.subject(), made, g.Key.Namespace),
			Why:      "Argo CD looks only at objects that are in Git or carry its tracking mark.",
			Cause:    "Objects made " + made + " beside an Application",
			Fix: fix.Fix{
				Text:    "Add it to the Application's source if it is needed, or delete it.",
				Warning: "It is in no repository, so deleting it cannot be undone.",
				Edits:   []fix.Edit{deletion(g.Resource)},
			},
		}
		switch {
		case g.writer != nil && g.writer.Class != triage.Person, g.Live.Labels().Get("app.kubernetes.io/managed-by") == "Helm":
			finding.Fix = fix.Fix{Text: "Nothing, if the namespace is meant to be shared. It is another deployer's, and only that deployer should remove it."}
		case g.IsFirstAdminPassword():
			finding.Summary = g.subject() + " holds the first admin password, which Argo CD made as it started."
			finding.Cause = "Argo CD's first admin password is still stored"
			finding.Fix.Text, finding.Fix.Warning = "Change the admin password or disable the account, and then delete the Secret.", "It may be the only copy of that password."
		}
		return finding
	},
}

func untrackedSeverity(g group) result.Severity {
	switch stake := g.first().Stake(); {
	case stake.Custom:
		return stake.Severity
	case g.writer != nil && g.writer.Class != triage.Person:
		return result.Info
	case stake.Severity != "" || g.Key.Kind == "Pod":
		// A live run reads only a Pod's metadata.
		return result.High
	case g.Key.Kind == "Secret":
		// Secrets are often kept out of Git on purpose.
		return result.Low
	}
	return result.Medium
}
