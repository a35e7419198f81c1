package audit

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/recheck"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// earlierRun is a baseline, with what it found or could not verify by Application.
type earlierRun struct {
	result.Run
	findings map[result.ApplicationID][]result.Finding
}

// follow passes over a baseline that cannot have come before this run. The review sets that aside too.
func (t *tally) follow(baseline *result.Result) {
	t.result.Rechecks = map[string]result.Recheck{}
	run := t.result.Run
	if baseline == nil || baseline.Run.ArgoCD.Namespace != run.ArgoCD.Namespace || baseline.Run.Time.After(run.Time) {
		return
	}
	t.earlier = earlierRun{baseline.Run, map[result.ApplicationID][]result.Finding{}}
	for _, finding := range slices.Concat(baseline.Findings, baseline.Unverified) {
		if finding.Event == nil {
			t.earlier.findings[finding.Application] = append(t.earlier.findings[finding.Application], finding)
		}
	}
}

// recheck looks for the earlier findings of the Applications that these verdicts audited.
func (t *tally) recheck(installation *facts.Installation, verdicts []*verdict) {
	rechecks := make([]map[string]result.Recheck, len(verdicts))
	inParallel(len(verdicts), processors(), func(i int) {
		entry, app := installation.Entries[i], verdicts[i].application
		cluster := installation.Clusters[entry.Cluster]
		earlier := t.earlier.on(cluster, app.ID)
		compared := app.Coverage == result.Audited || app.Coverage == result.Partial
		if entry.OtherShard || len(earlier) == 0 || !compared {
			return
		}
		current := identified(app, verdicts[i].findings)
		if !recheck.IsNeeded(earlier, current) {
			return
		}
		// The verdict may be one that the inputs keep, to be judged again after another baseline.
		v := *verdicts[i]
		if err := contained(func() error {
			outcome := recheck.Application(installation.Examine(entry), cluster.Cluster, earlier, current)
			v.findings, rechecks[i] = outcome.Findings, outcome.Rechecks
			return nil
		}); err != nil {
			v.fail(mask.Text(err.Error()))
		}
		verdicts[i] = &v
	})
	for _, ofApplication := range rechecks {
		maps.Copy(t.result.Rechecks, ofApplication)
	}
	for _, cluster := range installation.Clusters {
		for _, finding := range t.earlier.on(cluster, "") {
			// A shard that has no Application on the cluster has not read it, and cannot tell.
			if finding.Resource != nil && recheck.Object(&finding, cluster.Cluster).How == result.EndedObjectGone {
				t.result.Rechecks[finding.ID] = result.Recheck{Status: result.Resolved, How: result.EndedObjectGone}
			}
		}
	}
}

// on leaves out the findings on a cluster of another name, or of the same name and another identity.
func (e earlierRun) on(cluster *facts.Cluster, id result.ApplicationID) []result.Finding {
	isAnother := func(then result.Cluster) bool {
		bothKnown := then.UID != "" && cluster.UID != ""
		return then.Name == cluster.Name && bothKnown && then.UID != cluster.UID
	}
	if slices.ContainsFunc(e.Clusters, isAnother) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.findings[id]), func(finding result.Finding) bool { return finding.Cluster != cluster.Name })
}

// identified gives copies of an Application's findings with their IDs. One that goes on from an earlier run has its own.
func identified(app result.Application, findings []result.Finding) []result.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		finding := &findings[i]
		finding.Application, finding.Team, finding.ArgoCDSays = app.ID, app.Team, app.ArgoCDSays
		if app.Cluster != "" {
			finding.Cluster = app.Cluster
		}
		if finding.ID == "" {
			finding.ID = check.ID(*finding)
		}
		if finding.Fields == nil {
			finding.Fields = []result.Field{}
		}
	}
	return findings
}
