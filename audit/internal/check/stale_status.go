package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var staleStatus = &Check{
	ID: "stale-status", Category: result.SilentDrift,
	Title:    "Synced is an old verdict",
	Meaning:  "Argo CD would show this difference if it looked. It has not: reconciliation is switched off or stalled, or it compares a cached render.",
	Evidence: "Argo CD says Synced, and the Application has skip-reconcile, its last comparison is old or older than the change, or the cluster equals the render of an earlier revision. A live run also checks such an Application for commits that it has missed.",
	Remedy:   "Remove skip-reconcile, restart the controller, or refresh hard and correct manifest-generate-paths.",

	explains: func(d *facts.Difference) bool {
		verdictIsOld := d.Resource.App.Frozen != "" || writtenSinceComparison(d)
		renderIsOld := (d.Writer == nil || d.IsWhole()) && cameFromGit(d)
		return d.Shown && (verdictIsOld || renderIsOld)
	},
	describe: func(g group) Finding {
		finding := Finding{Severity: higher(result.Low, g.severity()), Summary: fmt.Sprintf("%s, and Argo CD still says Synced. %s", g.drift(), g.wrote())}
		if g.writer == nil && cameFromGit(g.first()) {
			finding.Severity, finding.Commit = result.High, g.commit()
			finding.Summary = fmt.Sprintf("%s, and Argo CD still says Synced. Git changed%s, and the change never arrived.", g.change(), inCommit(finding.Commit))
		}
		finding.Cause, finding.Why, finding.Fix = staleness(g.App, g.first())
		return finding
	},
	inspect: func(app *facts.Application, _ []Finding) []Finding {
		missed := app.MissedHeads
		if len(missed) == 0 {
			return nil
		}
		finding := Finding{
			Severity: result.Medium, Commit: &missed[0],
			Summary: fmt.Sprintf("The source has moved on to %.12s, and Argo CD has not compared it.", missed[0].SHA),
		}
		finding.Cause, finding.Why, finding.Fix = staleness(app, nil)
		return []Finding{finding}
	},
}

func writtenSinceComparison(d *facts.Difference) bool {
	compared := d.Resource.App.Status.ReconciledAt
	return d.Writer != nil && !compared.IsZero() && !d.Writer.Time.Before(compared)
}

func staleness(app *facts.Application, d *facts.Difference) (cause, why string, remedy fix.Fix) {
	const pathsAnnotation = kube.ArgoCDPrefix + "manifest-generate-paths"
	refresh := []fix.Edit{fix.HardRefresh("Refresh", app.ID())}
	switch {
	case app.SkipsReconcile():
		return "Reconciliation is switched off", capitalise(app.Frozen) + ".", fix.Fix{
			Text: "Remove the annotation.", Warning: "With auto-sync on, Argo CD then applies all that it has missed.",
			Edits: []fix.Edit{fix.RemoveAnnotation{Title: "In Argo CD's cluster", Object: app.Object.Key(), Name: kube.ArgoCDPrefix + "skip-reconcile"}},
		}
	case app.Cluster.SkipReconcile:
		return "Reconciliation is switched off", capitalise(app.Frozen) + ".", fix.Fix{Text: "Remove the annotation from the cluster's Secret."}
	case app.Frozen != "" || writtenSinceComparison(d):
		return "The controller has stalled", "The verdict is old: the controller last compared the Application at " + facts.Stamp(app.Status.ReconciledAt) + ".",
			fix.Fix{Text: "Refresh the Application. If nothing happens, look at the application controller and restart it.", Edits: refresh}
	case app.Metadata.Annotations[pathsAnnotation] != "":
		return "manifest-generate-paths misses an input",
			fmt.Sprintf("The cluster equals an earlier revision's render. Argo CD renders again only for changes under %s: %s.", pathsAnnotation, app.Metadata.Annotations[pathsAnnotation]),
			fix.Fix{Text: "Add every path that the source reads, such as its bases and value files, to the annotation. Then refresh hard.", Edits: refresh}
	case d.Resource.View != nil && d.Resource.View.Mode == argocd.ServerSideDiff:
		return "Server-side diff missed a change", "The cluster equals an earlier revision's render, and Argo CD's server-side diff did not notice.",
			fix.Fix{Text: "Sync by hand. If it recurs, set ServerSideDiff=false for this Application.", Edits: []fix.Edit{syncCommand(app)}}
	}
	return "Argo CD compares a cached render", "The cluster equals an earlier revision's render, which Argo CD seems to have cached.",
		fix.Fix{Text: "Refresh hard, then sync.", Edits: refresh}
}
