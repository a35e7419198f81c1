package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var pruneBlocked = &Check{
	ID: "prune-blocked", Category: result.Stuck,
	Title:    "Gone from Git, and not pruned",
	Meaning:  "An object has left Git and keeps the Application OutOfSync, because pruning is off, forbidden, waiting for confirmation, or held up by a finalizer.",
	Evidence: "The object carries the Application's mark and is not in Git. Its annotations and finalizers, the sync policy and the latest sync tell which.",
	Remedy:   "Prune it, confirm the deletion, or clear the finalizer.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		return showing(d) && d.Resource.Role == facts.Extraneous && obstacleTo(d.Resource) != nil
	},
	describe: func(g group) Finding {
		obstacle, commit, severity := obstacleTo(g.Resource), g.commit(), result.Low
		if g.IsWorkload() {
			severity = result.Medium
		}
		obstacle.fix.Warning = cmp.Or(obstacle.fix.Warning, deletionWarning(g.Key))
		return Finding{
			Severity: severity,
			Summary:  fmt.Sprintf("%s was removed from Git%s and is still there: %s.", g.subject(), inCommit(commit), obstacle.words),
			Why:      "An object that carries the Application's mark and is not in Git keeps it OutOfSync until it is gone.",
			Cause:    "Pruning is blocked: " + obstacle.words,
			Commit:   commit,
			Fix:      obstacle.fix,
		}
	},
}

// obstacleTo gives what keeps an object from being pruned, or nil where the next sync may well do it.
func obstacleTo(r *facts.Resource) *failureCause {
	app, automation := r.App, r.App.AutoSync()
	option := func(option string) bool {
		return argocd.HasOption(r.Live, "sync-options", option) || app.SyncOption(option)
	}
	obstacle := func(words, text string, edits ...fix.Edit) *failureCause {
		return &failureCause{words, fix.Fix{Text: text, Edits: edits}}
	}
	outcome, remove := app.Status.Operation.ResultFor(r.Key), deletion(r)
	finalizers := slices.Concat(kube.Strings(r.Content, "metadata", "finalizers"), kube.Strings(r.Content, "spec", "finalizers"))
	switch {
	case kube.String(r.Content, "metadata", "deletionTimestamp") != "" && len(finalizers) > 0:
		held := obstacle("its deletion waits for the finalizer "+enumerate(finalizers, 3),
			"Find out why the finalizer's controller does not finish. If that controller is gone for good, clear the finalizer.",
			fix.Patch{Title: "Clear the finalizers, on the cluster " + app.Cluster.Name, Object: r.Key, Operations: []fix.Operation{{Op: "remove", Path: "/metadata/finalizers"}}})
		held.fix.Warning = "Clearing a finalizer skips its clean-up, and may leave resources behind outside the cluster."
		return held
	case option("Prune=false") && (argocd.HasOption(r.Live, "sync-options", "Prune=false") || argoversion.PruneOptionOnApplication.In(app.Settings.Version)):
		return obstacle("the sync option Prune=false forbids pruning", "Delete it by hand, or put it back in Git.", remove)
	case option("Prune=confirm"):
		return obstacle("the sync option Prune=confirm waits for a confirmation", "Sync with pruning, and confirm the deletion.",
			fix.ArgoCD{Title: "Confirm", Verb: "confirm-deletion", Application: app.ID()})
	case outcome.Status == "SyncFailed":
		return obstacle("the deletion was refused with "+quote(outcome.Message), "Lift what refuses it, then sync with pruning.", syncWithPruning(app))
	case automation != nil && !automation.Prune:
		return obstacle("auto-sync has prune off", "Sync once with pruning, or set syncPolicy.automated.prune.", syncWithPruning(app))
	case automation != nil && !automation.AllowEmpty && app.RendersNothing:
		return obstacle("auto-sync does not prune everything without allowEmpty", "Check that the source is meant to be empty. Then sync with pruning.", syncWithPruning(app))
	case outcome.Status == "PruneSkipped" && automation == nil:
		return obstacle("the latest sync ran with prune off", "Sync with pruning.", syncWithPruning(app))
	}
	return nil
}
