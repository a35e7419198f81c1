package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// missedByInclude reports objects in files that directory.include was meant to match, unless an Application has them.
func missedByInclude(app *facts.Application, _ []result.Finding) []result.Finding {
	if app.Render == nil {
		return nil
	}
	var findings []result.Finding
	for _, missed := range app.Render.Missed {
		key := app.Place(missed.Key, facts.ScopeIn(app.Cluster.Cluster, app.Render))
		if app.Cluster.Claimed(key) {
			continue
		}
		findings = append(findings, result.Finding{
			Severity: result.Medium, Resource: Named(key),
			Summary: fmt.Sprintf("%s is in %s, which directory.include misses, so Argo CD never applies it.", key, missed.File),
			Why:     capitalise(missed.Reason) + ". Argo CD does not warn of a file that it leaves out.",
			Cause:   "directory.include misses manifests",
			Fix: result.Fix{
				Text:     "Correct the source's directory settings. If the file is meant to stay out, add it to directory.exclude.",
				Warning:  "The next sync then applies every file that the corrected pattern matches.",
				Snippets: fix.Nested("In the Application's source", kube.Content{"recurse": missed.Recurse, "include": missed.Include}, "directory"),
			},
		})
	}
	return findings
}
