package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ignoredClusterChange = &Check{
	ID: "ignored-cluster-change", Category: result.SilentDrift,
	Title:    "An ignore rule hides a change in the cluster",
	Meaning:  "Something changed a field in the cluster, and an ignore rule keeps Argo CD from showing it. Where a controller made the change, the rule is doing its job and the finding is only info.",
	Evidence: "A rule covers the difference, and Git's value has not changed since Argo CD applied it.",
	Remedy:   "Undo the change or put it in Git. If the rule is meant for one controller, name that manager in it and drop its pointers.",

	explains: func(d *facts.Difference) bool { return d.Ignored() },
	describe: func(g group) Finding {
		finding := Finding{
			Severity:     ignoredSeverity(g),
			Summary:      fmt.Sprintf("%s. %s An ignore rule hides it.", g.drift(), g.wrote()+g.evidence()),
			Why:          capitalise(g.ruleEntry()) + " keeps the field out of the comparison.",
			Cause:        "An ignore rule hides changes by " + g.culprit(),
			SyncWouldFix: g.first().NextSync() != argocd.Keeps,
			Fix:          fix.Fix{Text: "Undo the change, or put it in Git. A rule by manager alone would hide only the controller that it is meant for.", Edits: g.undoOrDeclare()},
		}
		if g.first().HiddenOrigin() == facts.UnknownOrigin {
			finding.Why += " Whether Git or the cluster changed is unknown: no earlier revision could be rendered."
		}
		if g.SkippedBySync() && !g.App.RespectsIgnoreRules() && g.first().Git() != nil {
			finding.Why += " With ApplyOutOfSyncOnly, syncs pass over the object until Git changes it. That sync sets the field back."
		}
		if finding.Severity == result.Info {
			finding.Fix = fix.Fix{Text: "Nothing, if this is what the rule is for."}
		}
		return finding
	},
}

// ignoredSeverity spares a controller under a rule, which is what rules are for, unless much is at stake.
func ignoredSeverity(g group) result.Severity {
	severity := result.Info
	for _, d := range g.differences {
		if !ruleIsMeantFor(g.rule, d) {
			severity = higher(severity, d.Severity())
		}
	}
	return severity
}

func ruleIsMeantFor(rule *argocd.Rule, d *facts.Difference) bool {
	r, severity, scaledToZero := d.Resource, d.Severity(), d.Live() == int64(0)
	unattributed := d.Writer == nil && len(r.Managers) > 0 && len(r.Mutators) > 0
	byAdmission := unattributed && d.Live() != nil && !scaledToZero
	switch {
	case d.Stops != "" && (scaledToZero || !r.App.Cluster.NoManagedFields):
		return d.Job != ""
	case d.InForeignList:
		return false
	case r.App.Cluster.NoManagedFields && d.Stake().Severity == "" && !scaledToZero:
		// With no writers in the dump, the likeliest is the controller that the rule is for.
		return true
	case severity == result.Critical || d.Stake().Custom:
		return false
	case !d.ByController() && !byAdmission:
		return false
	}
	return severity != result.High || rule.Trusts(d.WriterName()) || breadth(r, d.Covers[0]) == ""
}
