package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var admissionRewrite = &Check{
	ID: "admission-rewrite", Category: result.Stuck,
	Title:    "Admission changes the value",
	Meaning:  "A mutating webhook or policy rewrites the value on its way in, so no sync can make the cluster equal Git.",
	Evidence: "Argo CD applied Git's value and still owns the field, the live value differs, and a mutating webhook or policy matches the object.",
	Remedy:   "Write in Git what admission makes of it, or have the webhook change Pods only.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		if !d.Shown || d.IsWhole() || d.Writer != nil || d.Autoscaled() && !d.OwnedByArgoCD() || r.RenderedDifferently() || len(r.Mutators()) == 0 {
			return false
		}
		// A server-side diff runs admission too, so there Argo CD may well say Synced.
		if r.Says() == argocd.Synced && r.View.Mode != argocd.ServerSideDiff {
			return false
		}
		return (d.OwnedByArgoCD() || len(r.Managers) == 0) && d.Arrived()
	},
	describe: func(g group) result.Finding {
		mutators := enumerate(g.Mutators(), 5)
		return result.Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s. Admission rewrites it: %s.", g.change(), mutators),
			Why:      "Argo CD applies Git's value and admission changes it before it is stored, so each sync succeeds and the difference stays.",
			Cause:    "Admission rewrites values: " + mutators,
			Fix: result.Fix{
				Text:     "Write in Git what admission makes of it, or have the webhook change Pods only. A server-side diff with IncludeMutationWebhook=true also predicts it.",
				Snippets: slices.Concat(fix.LiveLines("What admission makes of it", g.plain()), fix.IgnoreRule(g.Key, g.plain())),
			},
		}
	},
}
