package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// missedByInclude reports objects in files that directory.include was meant to match, unless an Application has them.
func missedByInclude(app *facts.Application, _ []Finding) []Finding {
	var findings []Finding
	for _, missed := range app.Missed {
		findings = append(findings, Finding{
			Severity: result.Medium, Resource: Named(missed.Key),
			Summary: fmt.Sprintf("%s is in %s, which directory.include misses, so Argo CD never applies it.", missed.Key, missed.File),
			Why:     capitalise(missed.Reason) + ". Argo CD does not warn of a file that it leaves out.",
			Cause:   "directory.include misses manifests",
			Fix: fix.Fix{
				Text:    "Correct the source's directory settings. If the file is meant to stay out, add it to directory.exclude.",
				Warning: "The next sync then applies every file that the corrected pattern matches.",
				Edits:   []fix.Edit{fix.SetDirectory{Recurse: missed.Recurse, Include: missed.Include}},
			},
		})
	}
	return findings
}
