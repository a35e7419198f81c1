package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// conclude runs what spans Applications, applies the policy, and puts everything in a stable order.
func (t *tally) conclude() *result.Result {
	res, noise := t.result, noiseTally{}
	res.Applications, res.Findings, res.Gaps, res.IgnoreRules = []result.Application{}, []result.Finding{}, []result.Gap{}, []result.IgnoreRule{}
	t.failMissingShards()
	for _, id := range slices.Sorted(maps.Keys(t.verdicts)) {
		v := t.verdicts[id]
		res.Applications, res.Gaps = append(res.Applications, v.application), append(res.Gaps, v.gaps...)
		res.Run.Agreement.Compared += v.agreement.Compared
		res.Run.Agreement.Agreed += v.agreement.Agreed
		noise.add(v.noise)
		t.addFindings(v.application, v.findings, v.ownRules)
	}
	t.addInstallation()
	offer.WithholdNarrowing(res.Findings)
	res.Findings = check.OneForEachWebhook(res.Findings)
	t.applySelection(noise)
	t.applyPolicy(noise)
	slices.SortFunc(res.Findings, func(a, b result.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Application, b.Application), cmp.Compare(a.Check, b.Check),
			check.KeyOf(a.Resource).Compare(check.KeyOf(b.Resource)), cmp.Compare(a.ID, b.ID))
	})
	// Each shard reports the objects that no Application has.
	res.Findings = slices.CompactFunc(res.Findings, func(a, b result.Finding) bool { return a.ID == b.ID })
	res.Noise = []result.Noise{}
	for _, reason := range slices.Sorted(maps.Keys(noise)) {
		res.Noise = append(res.Noise, *noise[reason])
	}
	for _, name := range slices.Sorted(maps.Keys(t.clusters)) {
		res.Run.Clusters = append(res.Run.Clusters, t.clusters[name])
	}
	res.Warnings = append([]string{}, slices.Compact(slices.Sorted(slices.Values(res.Warnings)))...)
	return res
}

func (t *tally) failMissingShards() {
	for id, known := range t.elsewhere {
		index := Shard{Count: t.count}.of(string(id))
		if t.verdicts[id] != nil {
			continue
		}
		t.verdicts[id] = &verdict{application: known.application}
		if t.shards[index] {
			t.verdicts[id].fail("it was created or deleted while the shards ran")
		} else {
			t.verdicts[id].fail(fmt.Sprintf("shard %d of %d delivered no result", index, t.count))
		}
	}
}

func (t *tally) addFindings(app result.Application, findings []result.Finding, rules []*check.RuleUse) {
	findings = slices.Clone(findings)
	for _, use := range rules {
		rule := use.Rule
		if len(t.shards) < t.count && rule.IsSystem() {
			use.MarkUncertain()
		}
		if rule.IsSystem() {
			findings = append(findings, check.PrintAll(use.Review())...)
		}
		t.result.IgnoreRules = append(t.result.IgnoreRules, result.IgnoreRule{
			RuleRef: result.RuleRef{ID: rule.ID, DefinedIn: rule.DefinedIn}, Application: app.ID,
			Group: rule.Group, Kind: rule.Kind, Namespace: rule.Namespace, Name: rule.Name,
			JSONPointers: rule.JSONPointers, JQPathExpressions: rule.JQ, ManagedFieldsManagers: rule.Managers,
			Matches: use.Matches, Hides: sortedLocations(use.Hides),
		})
	}
	for _, finding := range identified(app, findings) {
		t.fleet.Complete(&finding)
		t.result.Findings = append(t.result.Findings, finding)
	}
}

func (t *tally) addInstallation() {
	type place struct {
		cluster string
		key     kube.Key
	}
	reported := map[place]bool{}
	for _, finding := range t.result.Findings {
		reported[place{finding.Cluster, check.KeyOf(finding.Resource)}] = finding.Resource != nil
	}
	findings := slices.DeleteFunc(t.installation.findings, func(f result.Finding) bool { return reported[place{f.Cluster, check.KeyOf(f.Resource)}] })
	var rules []*check.RuleUse
	for _, id := range slices.Sorted(maps.Keys(t.systemRules)) {
		rules = append(rules, t.systemRules[id])
	}
	t.addFindings(result.Application{}, findings, rules)
	gaps := t.installation.gaps
	slices.SortFunc(gaps, func(a, b result.Gap) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reason, b.Reason))
	})
	t.result.Gaps = append(t.result.Gaps, slices.Compact(gaps)...)
}

func (t *tally) applyPolicy(noise noiseTally) {
	res := t.result
	for _, id := range slices.Sorted(maps.Keys(t.policy.Checks)) {
		if t.policy.Checks[id].Disabled {
			res.Run.DisabledChecks = append(res.Run.DisabledChecks, id)
		}
	}
	kept := res.Findings[:0]
	for _, finding := range res.Findings {
		policy := t.policy.Checks[finding.Check]
		if policy.Disabled {
			noise.of("disabled-check", "Explained by a check that the config switches off.").Count += max(len(finding.Fields), 1)
			continue
		}
		finding.Severity = cmp.Or(policy.Severity, finding.Severity)
		kept = append(kept, finding)
	}
	res.Findings = kept
}

func sortedLocations(locations []result.Location) []result.Location {
	sorted := append([]result.Location{}, locations...)
	slices.SortFunc(sorted, func(a, b result.Location) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), check.KeyOf(&a.Resource).Compare(check.KeyOf(&b.Resource)), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(sorted)
}
