package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// noticeWithin is how long after a write a live run gives Argo CD to notice it.
const noticeWithin = 2 * time.Minute

var pendingSync = &Check{
	ID: "pending-sync", Category: result.Other,
	Title:    "Waiting for a sync",
	Meaning:  "Argo CD shows the difference, and a sync would end it. A change from Git is info for a day, low for a week, then medium. A change made in the cluster is ranked as drift.",
	Evidence: "Argo CD says OutOfSync, our model shows that a sync ends the difference, and no sync has already failed to.",
	Remedy:   "Sync. The finding says why auto-sync has not.",

	explains: func(d *facts.Difference) bool {
		app := d.Resource.App
		syncing := app.Status.Operation.Running() && app.Frozen == ""
		aboutToShow := justWritten(d) || app.StatusChanged || syncing
		syncWouldEndIt := showing(d) && !outlastsSync(d)
		return syncWouldEndIt || (d.Shown && aboutToShow)
	},
	describe: func(g group) Finding {
		finding := Finding{
			Why:          whyNotSynced(g),
			SyncWouldFix: refusal(g.Resource) == "",
			Fix:          fix.Fix{Text: "Sync the Application.", Edits: []fix.Edit{syncCommand(g.App)}},
		}
		if g.Role == facts.Extraneous {
			finding.Fix = fix.Fix{Text: "Sync with pruning.", Warning: deletionWarning(g.Key), Edits: []fix.Edit{syncWithPruning(g.App)}}
		}
		if slices.ContainsFunc(g.differences, changedInCluster) {
			finding.Severity, finding.Cause = higher(result.Low, g.severity()), "Changes by "+g.culprit()+" wait for a sync"
			finding.Summary = fmt.Sprintf("%s. It was changed in the cluster. %s%s", g.drift(), g.wrote(), g.stake())
			finding.Fix.Text = "Sync to undo it, or put it in Git first if it is wanted."
		} else {
			finding.Commit, finding.Cause = g.commit(), "Changes in Git wait for a sync"
			finding.Severity = waitingSeverity(g.App, finding.Commit)
			finding.Summary = fmt.Sprintf("%s. Git changed%s, and has not been synced.", g.change(), inCommit(finding.Commit))
		}
		if attempt := g.App.Status.Operation; attempt.Running() && g.App.Now.Sub(attempt.StartedAt) < hungAfter && g.writer == nil {
			finding.Severity = result.Info
		}
		return finding
	},
}

// outlastsSync is true where the model says that a sync keeps the live value, or the latest sync has kept it.
func outlastsSync(d *facts.Difference) bool {
	// Without managedFields the model cannot tell what a server-side apply removes.
	modelled := !d.IsWhole() && len(d.Resource.Managers) > 0
	return (modelled && d.NextSync() == argocd.Keeps) || d.SurvivedSync()
}

func times(count int) string {
	if count == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", count)
}

// justWritten is true for a change that a running Argo CD has not had time to notice.
func justWritten(d *facts.Difference) bool {
	app := d.Resource.App
	if d.Writer == nil || d.IsWhole() {
		return false
	}
	recent := app.Now.Sub(d.Writer.Time) < noticeWithin && !d.Writer.Time.Before(app.Status.ReconciledAt)
	return app.Live && app.Frozen == "" && recent
}

func changedInCluster(d *facts.Difference) bool {
	r := d.Resource
	switch {
	case d.IsWhole():
		// Without Git, a Job that is gone may have had a time to live.
		mayHaveExpired := !r.App.Rendered && r.Key.Kind == "Job"
		return r.Role == facts.Compared && d.WasApplied() && !mayHaveExpired
	case d.WasApplied():
		return true
	}
	// Both sides may have changed. An object that Argo CD has yet to adopt is all someone else's.
	editedSinceAdoption := d.Writer != nil && r.AppliedByArgoCD() && !r.WroteAtCreation(d.Writer)
	return editedSinceAdoption && liveIsNotFromGit(d)
}

// waitingSeverity counts from the commit, or from the latest sync where the commit is older or unknown.
func waitingSeverity(app *facts.Application, commit *result.Commit) result.Severity {
	since := app.Now
	if commit != nil {
		since = commit.Time
	}
	for _, sync := range app.Status.History {
		if sync.DeployedAt.After(since) {
			since = sync.DeployedAt
		}
	}
	if created := app.Metadata.CreationTimestamp; created.After(since) {
		since = created
	}
	switch waited := app.Now.Sub(since); {
	case waited > 7*24*time.Hour:
		return result.Medium
	case waited > 24*time.Hour:
		return result.Low
	}
	return result.Info
}

func whyNotSynced(g group) string {
	app, automation := g.App, g.App.AutoSync()
	switch {
	case app.Status.Operation.Running():
		return "A sync is in progress."
	case refusal(g.Resource) != "":
		return "The sync of this object fails on another field."
	case app.Status.Operation.Failed() && g.SameAsAttempted() != facts.No:
		return "The latest sync failed before it got this far." + retryNote(app)
	case automation == nil:
		return "Auto-sync is off, so nothing happens until someone syncs."
	case app.Frozen != "":
		return "Auto-sync does not run: " + app.Frozen + "."
	case !app.Metadata.DeletionTimestamp.IsZero():
		return "The Application is being deleted."
	case app.WindowClosed:
		return "A sync window of the project " + app.Spec.Project + " holds auto-sync back."
	case !automation.SelfHeal && app.SyncedThisRevision():
		return "Auto-sync has synced this revision already, and selfHeal is off."
	case app.SelfHeals() > 0:
		return fmt.Sprintf("Auto-sync has healed this revision %s, and waits longer before each further try.", times(app.SelfHeals()))
	}
	return "Auto-sync should act shortly."
}
