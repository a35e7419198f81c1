package check

import (
	"cmp"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
)

var unmanagedField = &Check{
	ID: "unmanaged-field", Category: result.SilentDrift,
	Title:    "Added or changed outside Git",
	Meaning:  "The cluster has a field that Git lacks and that is no default, or a default was changed. Argo CD stays Synced, and no sync removes it.",
	Evidence: "The field is only in the cluster, and its value is not the server's default. managedFields names the writer; where it names none, the finding lists the admission webhooks and policies that match. Where the snapshot shows it to be a controller's own job, it is only info.",
	Remedy:   "Remove the field, or declare it in Git. A controller's own state is never to be removed.",

	explains: unseenAddition,
	describe: func(g group) Finding {
		finding := Finding{
			Severity:     g.severity(),
			Summary:      fmt.Sprintf("%s. %s%s%s", g.drift(), g.wrote(), g.evidence(), g.stake()),
			Why:          "Argo CD compares only the fields that it applies. It does not see one that was added, and no sync removes it.",
			Cause:        capitalise(cmp.Or(g.atStake(), "a field")) + " was set outside Git by " + g.culprit(),
			SyncWouldFix: g.first().NextSync() == argocd.Deletes,
			Fix:          fixOfAddition(g),
		}
		switch {
		case g.first().GitMaySetIt() && (g.SyncStatus() != argocd.Synced || !g.App.HasFreshVerdict()):
			finding.Summary = fmt.Sprintf("%s has %s, which Argo CD did not apply. %s%s", g.subject(), g.paths(), g.wrote(), g.stake())
			finding.Why = "Git was not read, and after a server-side apply nothing else tells a changed field from an added one."
			finding.Fix = fix.Fix{Text: "Look at Git. If it sets the field, a sync restores it. If not, remove the field or declare it."}
		case finding.Severity == result.Info:
			finding.Cause = "Additions that are the job of " + g.culprit()
		case g.blamesAdmission() && len(g.Managers) > 0:
			finding.Cause = admissionCause + enumerate(g.Mutators, 5)
		}
		if len(g.jobs) > 0 {
			finding.Why += fmt.Sprintf(" It also has %s, which is a controller's own job.", group{differences: g.jobs}.paths())
		}
		return finding
	},
}

func fixOfAddition(g group) fix.Fix {
	byUnknownController := g.writer != nil && g.first().ByController() && !g.first().InForeignList
	switch {
	case g.severity() == result.Info:
		return fix.Fix{Text: "Nothing: this is the controller's job."}
	case g.blamesAdmission() && len(g.Managers) > 0:
		return fix.Fix{
			Text:  "Admission would add it again on any write, so no patch removes it. Exempt the object and then remove the field, or declare it in Git.",
			Edits: []fix.Edit{g.declare("Declare it in Git")},
		}
	case g.onlyControllerState() && byUnknownController && !triage.Relays(g.writerName()):
		return fix.Fix{
			Text:    fmt.Sprintf("If this is what %s is for, say so in driftaudit's config. If not, change what makes it write here.", g.writerName()),
			Warning: "It may be the controller's own state, which exists nowhere else. Do not remove it by hand.",
			Edits:   []fix.Edit{fix.TeachManager{Name: g.writerName(), Fields: g.plain()}},
		}
	case g.onlyControllerState():
		return fix.Fix{
			Text:    "Declare it in Git, or waive the finding.",
			Warning: "A controller may depend on it, and it exists nowhere else. Do not remove it by hand.",
			Edits:   g.undoOrDeclare(),
		}
	}
	remedy := fix.Fix{Text: "Remove it with the patch, or declare it in Git if it is wanted.", Edits: g.undoOrDeclare()}
	if byUnknownController && !triage.Relays(g.writerName()) {
		remedy.Warning = "What added it may add it again. If it is meant to, describe the manager in the config."
		remedy.Edits = append(remedy.Edits, fix.TeachManager{Name: g.writerName(), Fields: g.plain()})
	}
	return remedy
}

func unseenAddition(d *facts.Difference) bool {
	addedField := d.Kind == diff.OnlyLive && !d.IsWhole()
	return addedField && !d.Shown && !d.Resource.RenderedDifferently()
}
