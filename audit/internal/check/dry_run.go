package check

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
)

// ComparisonFailure foresees why Argo CD cannot compare a resource in its diff mode, or gives "". One such failure
// makes the whole Application Unknown.
func ComparisonFailure(r *facts.Resource) string {
	if r.Role != facts.Compared || r.View == nil || r.View.Mode == argocd.ThreeWay || r.Forbidden() {
		return ""
	}
	if misfit := argocd.Misfit(r.Schema, r.Target.Content); misfit != "" {
		return "In Git it " + misfit + "."
	}
	// The cluster may know fields that our schema lacks, so only a repeated key is sure to be a fault there.
	if misfit := argocd.Misfit(r.Schema, r.Content); strings.Contains(misfit, " twice in ") {
		return "In the cluster it " + misfit + "."
	}
	if r.View.Mode != argocd.ServerSideDiff {
		return ""
	}
	if at := slices.IndexFunc(r.Differences, dryRunChangesImmutable); at >= 0 {
		return "The dry run is refused, as Git changes " + r.Differences[at].Path.String() + ", which is immutable."
	}
	// A dry run writes no last-applied, and does not ask the project.
	message, fromSync := refusal(r), dryRunRefusal(r) == ""
	if message != "" && fromSync && !containsAny(message, "262144", "not permitted in project") {
		return "The dry run is refused as the latest sync was: " + quote(message)
	}
	return ""
}

func dryRunChangesImmutable(d *facts.Difference) bool {
	leftOut := slices.ContainsFunc(d.Covers, func(cover argocd.Cover) bool { return cover.ByManager || d.Resource.View.DryRunsWithoutIgnored() })
	changed := !d.IsWhole() && d.Nature == diff.RealChange && d.Visibility == argocd.Seen
	return changed && !leftOut && isImmutable(d) && !d.RewrittenByAdmission()
}

// RuleSpoilsDryRun reports whether Argo CD's dry run fails because an ignore rule took a required field out of it.
func RuleSpoilsDryRun(r *facts.Resource) bool { return ruleSpoilsDryRun(r) }
