// Package recheck looks where an earlier run had a finding and this one has none. It tells how the finding ended, or
// that it has not. Like the checks, it reads only the evidence.
package recheck

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Outcome is an Application's findings once the earlier ones have been looked for.
type Outcome struct {
	Findings []result.Finding
	// Rechecks is by an earlier finding's ID. It has nothing where the evidence adds nothing to the two results.
	Rechecks map[string]result.Recheck
}

// IsNeeded reports whether an earlier finding is not among the current ones, or is there without its fields.
func IsNeeded(earlier, current []result.Finding) bool {
	found := make(map[string]bool, len(current))
	for i := range current {
		found[current[i].ID] = !isFight(&current[i]) || len(current[i].Fields) > 0
	}
	return slices.ContainsFunc(earlier, func(finding result.Finding) bool { return !found[finding.ID] })
}

// Application takes the earlier and the current findings of one Application, with their IDs.
func Application(app *facts.Application, cluster *snapshot.Cluster, earlier, current []result.Finding) Outcome {
	o := Outcome{Findings: slices.Clone(current), Rechecks: map[string]result.Recheck{}}
	resources := make(map[kube.Key]*facts.Resource, len(app.Resources))
	for _, r := range app.Resources {
		resources[r.Key] = r
	}
	for i := range earlier {
		if finding := &earlier[i]; isFight(finding) {
			o.followFight(finding, app, resources[check.KeyOf(finding.Resource)], earlier)
		}
	}
	found := make(map[string]bool, len(o.Findings))
	for i := range o.Findings {
		found[o.Findings[i].ID] = true
	}
	for i := range earlier {
		finding := &earlier[i]
		if found[finding.ID] {
			continue
		}
		if recheck := lookFor(finding, app, cluster, resources[check.KeyOf(finding.Resource)]); recheck.Status != "" {
			o.Rechecks[finding.ID] = recheck
		}
	}
	return o
}

// lookFor takes the finding's resource as the Application has it now, or nil.
func lookFor(finding *result.Finding, app *facts.Application, cluster *snapshot.Cluster, r *facts.Resource) result.Recheck {
	syncing := app.LatestSync().Running() && app.Frozen == ""
	switch {
	case finding.Resource != nil && r == nil:
		return Object(finding, cluster)
	case finding.Category == result.Stuck && (syncing || app.StatusChanged):
		return unverified("Argo CD was syncing or comparing the Application while it was read.")
	case r == nil:
		return result.Recheck{}
	case finding.Category == result.Stuck && isOutOfSyncForNoReason(r):
		return unverified("Argo CD still says that the object is OutOfSync, and no difference explains that.")
	case isFight(finding) && mayFlareUp(finding, r):
		return unverified("Argo CD set the object at " + facts.Stamp(r.LastSetByArgoCD()) + ", too recently to tell whether the controller will set it back.")
	}
	return resolved(ending(finding, r))
}

// Object looks for the object of a finding in the cluster, where no Application's resources have it.
func Object(finding *result.Finding, cluster *snapshot.Cluster) result.Recheck {
	key := check.KeyOf(finding.Resource)
	if cluster.Get(key, "") != nil {
		return resolved(result.EndedCleared)
	}
	if presence, reason := cluster.WhyNot(key); presence == snapshot.Unknown {
		return unverified("Its object could not be looked for: " + reason + ".")
	}
	return resolved(result.EndedObjectGone)
}

func isOutOfSyncForNoReason(r *facts.Resource) bool {
	outOfSync := r.SyncStatus() == argocd.OutOfSync && r.App.Frozen == ""
	return outOfSync && !slices.ContainsFunc(r.Differences, func(d *facts.Difference) bool { return d.Shown })
}

func resolved(how result.EndedBy) result.Recheck {
	return result.Recheck{Status: result.Resolved, How: how}
}

func unverified(reason string) result.Recheck {
	return result.Recheck{Status: result.Unverified, Reason: reason}
}
