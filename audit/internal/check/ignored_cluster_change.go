package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
)

var ignoredClusterChange = &Check{
	ID: "ignored-cluster-change", Category: result.SilentDrift,
	Title:    "An ignore rule hides a change in the cluster",
	Meaning:  "Something changed a field in the cluster, and an ignore rule keeps Argo CD from showing it. Where a controller made the change, the rule is doing its job and the finding is only info.",
	Evidence: "A rule covers the difference, and Git's value has not changed since Argo CD applied it.",
	Remedy:   "Undo the change or put it in Git. If the rule is meant for one controller, name that manager in it and drop its pointers.",

	explains: func(d *facts.Difference) bool { return len(d.Covers) > 0 },
	describe: func(g group) result.Finding {
		finding := result.Finding{
			Severity:     ignoredSeverity(g),
			Summary:      fmt.Sprintf("%s. %s An ignore rule hides it.", g.change(), g.wrote()),
			Why:          capitalise(g.ruleEntry()) + " keeps the field out of the comparison.",
			Cause:        "An ignore rule hides changes by " + g.culprit(),
			SyncWouldFix: g.View.Effect(g.first().Difference, g.first().Covers) != argocd.Keeps,
			Fix:          result.Fix{Text: "Undo the change, or put it in Git. A rule by manager alone would hide only the controller that it is meant for.", Snippets: g.undoOrDeclare()},
		}
		if g.first().HiddenOrigin() == facts.UnknownOrigin {
			finding.Why += " Whether Git or the cluster changed is unknown: no earlier revision could be rendered."
		}
		if finding.Severity == result.Info {
			finding.Fix = result.Fix{Text: "Nothing, if this is what the rule is for."}
		}
		return finding
	},
}

// ignoredSeverity spares a controller under a rule, which is what rules are for, unless much is at stake.
func ignoredSeverity(g group) result.Severity {
	severity := result.Info
	for _, d := range g.differences {
		own := d.Severity()
		byAdmission := d.Writer == nil && d.Live() != nil && len(g.Mutators()) > 0 && len(g.Managers) > 0 && d.Live() != int64(0)
		switch {
		case g.App.Cluster.NoManagedFields && d.Stake().Severity == "" && d.Live() != int64(0):
			// With no writers in the dump, the likeliest is the controller that the rule is for.
			own = result.Info
		case own == result.Critical || d.Stake().Custom || (!d.ByController() && !byAdmission):
		case own != result.High || g.rule.Trusts(d.WriterName()):
			own = result.Info
		case breadth(g.Resource, d.Covers[0]) == "":
			own = result.Info
		}
		severity = higher(severity, own)
	}
	return severity
}
