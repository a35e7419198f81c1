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
	Meaning:  "A mutating webhook or policy rewrites the value on its way in, so no sync can make the cluster equal Git. With server-side diff Argo CD says Synced all the same.",
	Evidence: "Argo CD applied Git's value and still owns the field, the live value differs, and a mutating webhook or policy matches the object.",
	Remedy:   "Write in Git what admission makes of it, or have the webhook change Pods only.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		// A server-side diff runs admission too, so there Argo CD may well say Synced.
		mayBeSynced := r.View != nil && r.View.Mode == argocd.ServerSideDiff
		fitsVerdict := !r.RenderedDifferently() && (mayBeSynced || r.SyncStatus() != argocd.Synced)
		return d.Shown && fitsVerdict && d.RewrittenByAdmission()
	},
	describe: func(g group) Finding {
		mutators := enumerate(g.Mutators, 5)
		finding := Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s. Admission rewrites it: %s.", g.change(), mutators),
			Why:      "Argo CD applies Git's value and admission changes it before it is stored, so each sync succeeds and the difference stays.",
			Cause:    "Admission rewrites values: " + mutators,
			Fix: fix.Fix{
				Text:  "Write in Git what admission makes of it, or have the webhook change Pods only. A server-side diff with IncludeMutationWebhook=true also predicts it.",
				Edits: []fix.Edit{g.declare("What admission makes of it"), g.ignoreRule()},
			},
		}
		if g.SyncStatus() == argocd.Synced {
			finding.Why = "The dry run of Argo CD's server-side diff passes admission too, so it says Synced while the cluster has another value than Git."
			finding.Fix = fix.Fix{
				Text:  "If the rewrite is wanted, write its result in Git, or waive this finding. If not, have the webhook leave this object alone.",
				Edits: []fix.Edit{g.declare("What admission makes of it")},
			}
		}
		return finding
	},
}
