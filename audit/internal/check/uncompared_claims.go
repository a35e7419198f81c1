package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// smallClaims finds StatefulSets whose claims were made from an earlier, smaller template.
func smallClaims(app *facts.Application) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		claims := r.SmallClaims()
		if len(claims) == 0 {
			continue
		}
		var sizes []string
		var patches []fix.Edit
		for _, claim := range claims {
			const size = "/spec/resources/requests/storage"
			sizes = append(sizes, fmt.Sprintf("%s has %s of %s", claim.Key.Name, claim.Has, claim.Wants))
			patches = append(patches, fix.Patch{Title: "Expand " + claim.Key.Name, Object: claim.Key, Operations: []fix.Operation{
				{Op: "test", Path: size, Value: claim.Has}, {Op: "replace", Path: size, Value: claim.Wants},
			}})
		}
		findings = append(findings, Finding{
			Severity: result.Medium, Resource: resourceOf(r),
			Summary: fmt.Sprintf("StatefulSet %s has less storage than Git's claim template asks for: %s.", r.Key.Name, enumerate(sizes, 5)),
			Why:     "A claim is made from the template once. Kubernetes does not resize it when the template changes, and Argo CD does not compare it.",
			Cause:   "A StatefulSet's claims are smaller than its template",
			Fix: fix.Fix{
				Text:    "Expand each claim. Its storage class must have allowVolumeExpansion.",
				Warning: "A volume cannot shrink again. Do not delete a claim to have it made anew: that destroys its data.",
				Edits:   patches,
			},
		})
	}
	return findings
}
