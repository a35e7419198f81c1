package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var renderMismatch = &Check{
	ID: "render-mismatch", Category: result.Other,
	Title:    "Our render differs from Argo CD's",
	Meaning:  "driftaudit renders something other than what Argo CD applied. That is our problem and no drift, and the Application counts as partly audited.",
	Evidence: "Argo CD says Synced at the same revision and the cluster equals last-applied, or the two sets of objects differ.",
	Remedy:   "Compare the two renders. The usual causes are another Helm version, the cluster's version or APIs, an unpinned remote base, or a plugin.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		asArgoCDRendersIt := r.SyncStatus() == argocd.Synced && d.LiveIsAsApplied()
		return r.App.Rendered && (r.RenderedDifferently() || asArgoCDRendersIt)
	},
	describe: func(g group) Finding {
		summary := fmt.Sprintf("Our render of %s differs from Argo CD's in %s.", g.subject(), g.paths())
		if g.first().IsWhole() || g.RenderedDifferently() {
			summary = "Only one of our render and Argo CD's has " + g.subject() + "."
		}
		return describeMismatch(g.App, g.Key, summary)
	},
	inspect: func(app *facts.Application, _ []Finding) []Finding {
		var findings []Finding
		for _, key := range app.Disputed {
			findings = append(findings, describeMismatch(app, key, fmt.Sprintf("Only one of our render and Argo CD's has %s %s.", key.Kind, key.Name)))
		}
		return findings
	},
}

func describeMismatch(app *facts.Application, key kube.Key, summary string) Finding {
	finding := Finding{
		Severity: result.Info, Resource: Named(key), Summary: summary,
		Why:   "Argo CD compared the same revision and found no such difference, so this is not drift. The object could not be fully audited.",
		Cause: "Our render differs from Argo CD's",
		Fix: fix.Fix{
			Text: "Compare the two renders. Check --argocd-version and --kube-version, and look for an unpinned remote base or dependency.",
			Edits: []fix.Edit{
				fix.ShowRender{Title: "Ours", Application: app.ID()}, fix.ArgoCD{Title: "Argo CD's", Verb: "manifests", Application: app.ID()},
			},
		},
	}
	if app.StandIn != "" {
		finding.Why = "It was rendered by " + app.StandIn + ", and Argo CD has something else from the plugin itself. So this is not drift, " +
			"and the object could not be fully audited."
		finding.Fix.Text = "Compare the two renders, and correct the plugin's entry in the config's plugins. Or remove the entry and give --argocd-server."
	}
	return finding
}
