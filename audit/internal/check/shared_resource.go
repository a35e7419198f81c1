package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var sharedResource = &Check{
	ID: "shared-resource", Category: result.Stuck,
	Title:    "Two Applications claim one object",
	Meaning:  "Two Applications have the same object in Git. Each sync takes it from the other, which turns OutOfSync.",
	Evidence: "The object is in the render or the status of two Applications on one cluster, or carries another Argo CD's installation ID.",
	Remedy:   "Keep the object in one Application.",

	ignoresWriter: true,
	explains: func(d *facts.Difference) bool {
		r := d.Resource
		shared := r.Role == facts.Compared && !d.IsWhole() && len(r.OtherClaimants) > 0
		return shared && (d.Shown || d.Writer == nil)
	},
	describe: func(g group) Finding {
		severity := result.Low
		if slices.ContainsFunc(g.differences, func(d *facts.Difference) bool { return !d.IsMetadata() }) {
			severity = result.Medium
		}
		return describeShared(g.Resource, severity)
	},
	inspect: func(app *facts.Application, _ []Finding) []Finding {
		var findings []Finding
		for _, r := range app.Resources {
			if r.Role != facts.Compared || len(r.OtherClaimants) == 0 {
				continue
			}
			// A CRD has no mark to fight over, so two equal copies do no harm.
			if argocd.IsCRD(r.Key) {
				findings = append(findings, describeShared(r, result.Info))
			} else {
				findings = append(findings, describeShared(r, result.Low))
			}
		}
		return findings
	},
}

func describeShared(r *facts.Resource, severity result.Severity) Finding {
	claimants := append([]string{r.App.ID()}, r.OtherClaimants...)
	slices.Sort(claimants)
	holder := ""
	if r.TrackedBy != "" {
		holder = " It now carries the mark of " + r.TrackedBy + "."
	}
	return Finding{
		Severity: severity, Resource: resourceOf(r),
		Summary: fmt.Sprintf("%s is claimed by %s.%s", r.Key, enumerate(claimants, 5), holder),
		Why:     "An object has one tracking mark. Each sync overwrites the other Application's mark and values, so one of them is always OutOfSync.",
		Cause:   "Applications share an object",
		Fix: fix.Fix{
			Text:    "Remove it from all but one Application.",
			Warning: "First sync the Application that is to keep it. The one whose mark it carries would prune it.",
		},
	}
}
