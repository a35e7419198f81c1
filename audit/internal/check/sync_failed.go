package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var syncFailed = &Check{
	ID: "sync-failed", Category: result.Stuck,
	Title:    "The sync was refused",
	Meaning:  "The cluster refuses what Git has: it is too large for last-applied, denied by admission, of a kind or in a namespace that does not exist, or invalid. Or the AppProject forbids it, or a hook failed.",
	Evidence: "The latest sync failed on the object as Git has it now, the cluster does not serve its kind, or the project's allow and deny lists or destinations leave it out.",
	Remedy:   "It depends on the cause, which the finding gives in plain words with its own fix.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		if !d.Shown || r.Role != facts.Compared || r.SyncStatus() == argocd.Synced {
			return false
		}
		refused := facts.Once(r, "refused", func() bool {
			return refusal(r) != "" && !slices.ContainsFunc(r.Differences, immutableField.explains)
		})
		lacksItsKind := r.KindNotServed && showing(d)
		return refused || r.Forbidden() || lacksItsKind
	},
	describe: func(g group) Finding { return describeRefusal(g.Resource) },
	inspect:  inspectFailedSync,
}

func describeRefusal(r *facts.Resource) Finding {
	if r.Forbidden() && !r.KindNotServed {
		return describeForbidden(r)
	}
	message := refusal(r)
	cause := causeOf(message, r)
	finding := Finding{
		Severity: result.Medium, Resource: resourceOf(r),
		Summary: fmt.Sprintf("%s %s cannot be applied: %s.", r.Key.Kind, r.Key.Name, cause.words),
		Why:     "No sync can succeed until the cluster serves the kind.",
		Cause:   "Syncs fail: " + cause.words,
		Fix:     cause.fix,
	}
	switch {
	case message != "":
		finding.Why = "It was refused with " + quote(message) + retryNote(r.App)
	case !r.KindNotServed:
		finding.Why = "Argo CD compares these fields too, and the server will refuse the sync."
	}
	return finding
}

func retryNote(app *facts.Application) string {
	if app.AutoSync() == nil || app.Status.Operation.Running() {
		return ""
	}
	return " Auto-sync does not try a failed revision again, even with selfHeal."
}

// inspectFailedSync covers a sync that failed on no difference of ours: on a hook, or as a whole.
func inspectFailedSync(app *facts.Application, found []Finding) []Finding {
	if forbidden := forbiddenResources(app); len(forbidden) > 0 {
		return forbidden
	}
	if refused := refusedWithNoDifference(app); len(refused) > 0 {
		return refused
	}
	attempt := app.Status.Operation
	explained := slices.ContainsFunc(found, func(f Finding) bool {
		return f.Check.ID == "sync-failed" || f.Check == immutableField || f.Check == pruneBlocked
	})
	stillFailing := attempt.Failed() && app.Status.Verdict() == argocd.OutOfSync
	if !stillFailing || explained || len(app.Resources) == 0 {
		return nil
	}
	// Without Git there is no difference to hang the refusal on.
	for _, r := range app.Resources {
		outOfSync := r.Role == facts.Compared && r.SyncStatus() == argocd.OutOfSync
		if !app.Rendered && outOfSync && refusal(r) != "" {
			return []Finding{describeRefusal(r)}
		}
	}
	involved := func(r *facts.Resource) bool { return r.Role == facts.Hook || r.Shown() }
	if (app.Rendered && !slices.ContainsFunc(app.Resources, involved)) ||
		slices.ContainsFunc(app.Resources, func(r *facts.Resource) bool { return involved(r) && r.SameAsAttempted() == facts.No }) {
		return nil
	}
	finding := Finding{
		Severity: result.Medium,
		Summary:  "The latest sync failed, and the Application is not getting its changes.",
		Why:      "It ended with " + quote(attempt.Message) + retryNote(app),
		Cause:    "Syncs fail",
		Fix:      fix.Fix{Text: "Fix what the message names, then sync.", Edits: []fix.Edit{syncCommand(app)}},
	}
	for _, step := range attempt.Result.Resources {
		if step.HookType != "" && (step.HookPhase == "Failed" || step.HookPhase == "Error") {
			finding.Resource, finding.Cause = Named(step.Key), "A hook fails"
			finding.Summary = fmt.Sprintf("The %s hook %s %s failed with %s, so the sync stopped.", step.HookType, step.Kind, step.Name, quote(step.Message))
		}
	}
	return []Finding{finding}
}
