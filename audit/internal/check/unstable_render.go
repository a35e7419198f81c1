package check

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

var unstableRender = &Check{
	ID: "unstable-render", Category: result.Stuck,
	Title:    "Each render gives another value",
	Meaning:  "A template makes a random value, a certificate or a time, so the object differs again whenever Argo CD renders afresh.",
	Evidence: "Two renders of one revision differ here. The second runs with its clock shifted. In a hook that lasts, the value changes at every sync while Argo CD says Synced.",
	Remedy:   "Give the chart a fixed value or an existing Secret. Otherwise ignore the field, with RespectIgnoreDifferences=true.",

	ignoresWriter: true,
	explains:      func(d *facts.Difference) bool { return (d.Shown && d.Unstable() == facts.Yes) || d.RemadeByHook() },
	describe: func(g group) Finding {
		what, template := "its name", ""
		if !g.first().IsWhole() {
			what = g.paths()
		}
		if g.Target != nil && g.Target.File != "" {
			template = " It comes from " + g.Target.File + "."
		}
		finding := Finding{
			Severity: result.Low,
			Summary:  fmt.Sprintf("%s gets another value for %s from each render.%s", g.subject(), what, template),
			Why:      "Argo CD renders with no access to the cluster, so lookup finds nothing and random or time functions run anew. Each sync after a fresh render changes the value.",
			Cause:    "A template is not repeatable",
			Fix:      fix.Fix{Text: "Set the value in the chart's values, or point the chart at an existing Secret."},
		}
		if !g.first().IsWhole() {
			finding.Fix.Edits = []fix.Edit{g.ignoreRule()}
		}
		if g.Key.Kind == "Secret" {
			finding.Severity, finding.Fix.Warning = result.Medium, "A sync replaces the Secret's value, which whatever uses it may not expect."
		}
		if g.Role == facts.Hook {
			finding.Why = "It is a hook, which Argo CD never compares and makes anew at every sync, even one that Helm would run only to install. So the value changes while the Application says Synced."
			finding.Cause, finding.Fix.Edits = "A hook makes a new value at each sync", nil
		}
		return finding
	},
}
