package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var unexplained = &Check{
	ID: "unexplained", Category: result.Other,
	Title:    "A difference that no check explains",
	Meaning:  "Git and the cluster differ, or Argo CD says that they do, and driftaudit cannot say why. It is reported so that nothing is hidden.",
	Evidence: "No other check fits.",
	Remedy:   "Look at Argo CD's own diff after a hard refresh.",

	explains: func(*facts.Difference) bool { return true },
	describe: func(g group) Finding {
		if showing(g.first()) {
			return describeLasting(g)
		}
		return Finding{
			Severity: higher(result.Low, g.severity()),
			Summary:  fmt.Sprintf("%s. %s%s", g.drift(), g.wrote(), g.stake()),
			Why:      "Argo CD should show this difference and does not. No known cause fits.",
			Cause:    "Differences that Argo CD does not show, for no known reason",
			Fix:      fix.Fix{Text: "Refresh hard. If Argo CD then shows it, sync.", Edits: []fix.Edit{hardDiff(g.App)}},
		}
	},
	inspect: func(app *facts.Application, found []Finding) []Finding {
		var findings []Finding
		for _, r := range app.Resources {
			refused := slices.ContainsFunc(found, func(f Finding) bool { return f.Check == syncFailed && KeyOf(f.Resource) == r.Key })
			if outOfSyncWithNoDifference(r) && !betweenRounds(r) && backfire(r) == nil && !refused {
				findings = append(findings, Finding{
					Severity: severityOfVerdict(r), Resource: resourceOf(r),
					Summary: fmt.Sprintf("Argo CD says that %s %s is OutOfSync, and we find no difference that it would show.", r.Key.Kind, r.Key.Name),
					Why:     "Its verdict may be a moment old, or its render may differ from ours.",
					Cause:   "OutOfSync for no known reason",
					Fix:     fix.Fix{Text: "Look at Argo CD's own diff.", Edits: []fix.Edit{hardDiff(app)}},
				})
			}
		}
		return findings
	},
}

// severityOfVerdict allows for Argo CD's cache, which takes a while to see what a sync has just made, many CRDs above all.
func severityOfVerdict(r *facts.Resource) result.Severity {
	justSynced := r.AppliedByLatestSync() && r.App.Now.Sub(r.App.Status.Operation.FinishedAt) < noticeWithin
	if r.App.Live && justSynced {
		return result.Info
	}
	return result.Low
}

func describeLasting(g group) Finding {
	why := "By our model a sync leaves the live value as it is."
	if g.first().SurvivedSync() {
		why = "The latest sync applied this revision, and the live value stayed."
	}
	remedy := fix.Fix{Text: "Set the value back once by hand, or declare it in Git.", Edits: g.undoOrDeclare()}
	if g.onlyControllerState() {
		remedy.Text = "Declare the value in Git."
	}
	return Finding{
		Severity: higher(result.Low, g.severity()),
		Summary:  fmt.Sprintf("%s. %s%s", g.drift(), g.wrote(), g.stake()),
		Why:      why + " No known cause fits.",
		Cause:    "Differences that a sync does not end, for no known reason",
		Fix:      remedy,
	}
}

func hardDiff(app *facts.Application) fix.Edit {
	return fix.ArgoCD{Title: "Argo CD's diff", Verb: "diff", Application: app.ID(), Flags: []string{"--hard-refresh"}}
}
