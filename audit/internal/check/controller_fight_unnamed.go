package check

import (
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// outlastsSelfHeal is true for a change that is back after self-heal has undone it again and again, whoever makes it.
func outlastsSelfHeal(d *facts.Difference) bool {
	r := d.Resource
	return facts.Once(r, "outlasts self-heal", func() bool {
		// Where a controller's change started the healing, another on the same object may be new.
		healedForAnother := slices.ContainsFunc(r.Differences, func(other *facts.Difference) bool { return other.Shown && other.ByController() })
		healed := r.App.SelfHeals() >= 2 && r.Role == facts.Compared && r.AppliedByLatestSync()
		return healed && !healedForAnother && !r.DeletesItself()
	})
}

func describeEndlessHealing(g group) Finding {
	finding := Finding{
		Severity: higher(result.Low, g.severity()),
		Summary:  fmt.Sprintf("%s. %s", g.drift(), g.wrote()),
		Why:      fmt.Sprintf("Self-heal has set it back %s, and each time something changes it again.", times(g.App.SelfHeals())),
		Cause:    "Self-heal does not last against " + g.culprit(),
		Fix:      fix.Fix{Text: "Find the script or controller that does it, and stop it or make Git agree. The API server's audit log names it: see --audit-log."},
	}
	if !g.first().IsWhole() {
		finding.Fix.Edits = []fix.Edit{g.ignoreRule()}
	}
	return finding
}

// describeOwnChange is for what Argo CD's controller does to a child Application.
func describeOwnChange(g group) Finding {
	finding := Finding{
		Severity: result.Low,
		Summary:  g.change() + ". Argo CD itself adds these finalizers, as the child has a hook that runs when it is deleted.",
		Why:      "The parent's sync replaces the list of finalizers with Git's, and the child's controller adds its own again.",
		Cause:    "Argo CD changes its own child Application",
		Fix:      fix.Fix{Text: "List the same finalizers in Git.", Edits: []fix.Edit{g.declare("The finalizers to list")}},
	}
	if g.first().Kind == diff.OnlyGit {
		finding.Summary = g.change() + ". Argo CD takes it for a request, and removes it once that is done."
		finding.Why = "Each sync of the parent makes the request again."
		finding.Fix = fix.Fix{Text: "Take it out of Git."}
	}
	return finding
}
