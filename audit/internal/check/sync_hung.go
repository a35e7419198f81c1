package check

import (
	"fmt"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

const hungAfter = time.Hour

var syncHung = &Check{
	ID: "sync-hung", Category: result.Stuck,
	Title:    "A sync never ends",
	Meaning:  "An operation has run for over an hour. No other sync starts until it ends.",
	Evidence: "status.operationState is Running or Terminating. Its message and results say what it waits for.",
	Remedy:   "Fix what it waits for, or terminate it. Set controller.sync.timeout.seconds so that it cannot recur.",

	inspect: func(app *facts.Application, _ []Finding) []Finding {
		attempt := app.Status.Operation
		running := app.Now.Sub(attempt.StartedAt)
		if !attempt.Running() || attempt.StartedAt.IsZero() || running <= hungAfter {
			return nil
		}
		finding := Finding{
			Severity: result.Medium,
			Summary:  fmt.Sprintf("A sync has run for %s: %s", span(running), quote(attempt.Message)),
			Why:      "Argo CD runs one operation at a time and by default waits for ever, so later changes in Git do not arrive.",
			Cause:    "A sync never ends",
			Fix: fix.Fix{
				Text:  "Fix what it waits for, or terminate it and sync again. controller.sync.timeout.seconds in argocd-cmd-params-cm bounds every sync.",
				Edits: []fix.Edit{fix.ArgoCD{Title: "Terminate it", Verb: "terminate-op", Application: app.ID()}},
			},
		}
		for _, step := range attempt.Result.Resources {
			if finding.Resource == nil && strings.Contains(attempt.Message+" ", step.Kind+"/"+step.Name+" ") {
				finding.Resource = Named(step.Key)
			}
		}
		return []Finding{finding}
	},
}
