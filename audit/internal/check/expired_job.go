package check

import (
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var expiredJob = &Check{
	ID: "expired-job", Category: result.Stuck,
	Title:    "A Job deletes itself",
	Meaning:  "A plain Job has ttlSecondsAfterFinished, so it is gone soon after each sync and Argo CD finds it Missing. With selfHeal it runs again and again.",
	Evidence: "The Job is in Git with a time to live, Argo CD has applied it, and it is not in the cluster.",
	Remedy:   "Make the Job a hook, or drop its time to live.",

	explains: func(d *facts.Difference) bool {
		expired := d.Resource.Live == nil && d.Resource.DeletesItself()
		return showing(d) && expired && d.WasApplied()
	},
	describe: func(g group) Finding {
		finding := Finding{
			Severity: result.Low,
			Summary:  g.subject() + " is deleted when it ends, by its ttlSecondsAfterFinished, so it is Missing after every sync.",
			Why:      "Argo CD expects every plain object in Git to stay in the cluster.",
			Cause:    "A Job with a time to live is not a hook",
			Fix: fix.Fix{
				Text: "Make it a hook, which Argo CD runs in each sync and does not compare. Or drop ttlSecondsAfterFinished to run it once.",
				Edits: []fix.Edit{fix.Annotate{Title: "On the Job", Object: g.Key, Annotations: map[string]string{
					kube.ArgoCDPrefix + "hook": "Sync", kube.ArgoCDPrefix + "hook-delete-policy": "BeforeHookCreation",
				}}},
			},
		}
		if automation := g.App.AutoSync(); automation != nil && automation.SelfHeal {
			finding.Severity, finding.Why = result.Medium, finding.Why+" With selfHeal it creates the Job again, so the Job runs in a loop."
		}
		return finding
	},
}
