package check

import (
	"fmt"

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
		scaled := d.Autoscaled() && !d.OwnedByArgoCD()
		unattributed := d.Writer == nil && !scaled && len(r.Mutators) > 0
		if !d.Shown || d.IsWhole() || r.RenderedDifferently() {
			return false
		}
		// A server-side diff runs admission too, so there Argo CD may well say Synced.
		if !unattributed || (r.SyncStatus() == argocd.Synced && r.View.Mode != argocd.ServerSideDiff) {
			return false
		}
		return (d.OwnedByArgoCD() || len(r.Managers) == 0) && d.WasApplied()
	},
	describe: func(g group) Finding {
		mutators := enumerate(g.Mutators, 5)
		return Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s. Admission rewrites it: %s.", g.change(), mutators),
			Why:      "Argo CD applies Git's value and admission changes it before it is stored, so each sync succeeds and the difference stays.",
			Cause:    "Admission rewrites values: " + mutators,
			Fix: fix.Fix{
				Text:  "Write in Git what admission makes of it, or have the webhook change Pods only. A server-side diff with IncludeMutationWebhook=true also predicts it.",
				Edits: []fix.Edit{g.declare("What admission makes of it"), g.ignoreRule()},
			},
		}
	},
}
