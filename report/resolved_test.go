package report_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestOnlyWhatWasLookedForIsResolved(t *testing.T) {
	const ledger, search = result.ApplicationID("argocd/ledger"), result.ApplicationID("argocd/search")
	rule := result.RuleRef{ID: "r"}
	deployment := sample.Finding("f", "ledger", result.High, "spec.paused")
	whole, untracked := deployment, deployment
	whole.Resource, untracked.Application = nil, ""
	ownRule := whole
	ownRule.Rule, ownRule.Category = &rule, result.MisleadingRule
	sharedRule := ownRule
	sharedRule.Application, sharedRule.Cluster = "", ""

	type change = func(*result.Result)
	gap := func(gap result.Gap) change { return func(res *result.Result) { res.Gaps = append(res.Gaps, gap) } }
	coverage := func(c result.Coverage) change { return func(res *result.Result) { res.Applications[0].Coverage = c } }
	ruleOf := func(id result.ApplicationID) change {
		return func(res *result.Result) {
			res.IgnoreRules = []result.IgnoreRule{{RuleRef: rule, Application: id, Kind: "Secret"}}
		}
	}
	deleted := func(res *result.Result) { res.Applications = res.Applications[1:] }
	secrets := gap(result.Gap{Application: ledger, Kind: "Secret"})

	for _, c := range []struct {
		name    string
		finding result.Finding
		want    result.Status
		changes []change
	}{
		{"all was read", deployment, result.Resolved, nil},
		{"failed", deployment, result.Unverified, []change{coverage(result.Failed)}},
		{"failed, with a narrow gap", deployment, result.Unverified, []change{coverage(result.Failed), secrets}},
		{"excluded", deployment, result.Unverified, []change{coverage(result.Excluded)}},
		{"partial, with no gap", deployment, result.Unverified, []change{coverage(result.Partial)}},
		{"partial in another kind", deployment, result.Resolved, []change{coverage(result.Partial), secrets}},
		{"partial in another kind of its cluster", deployment, result.Resolved, []change{coverage(result.Partial), gap(result.Gap{Cluster: "in-cluster", Kind: "Secret"})}},
		{"incomplete", deployment, result.Unverified, []change{func(res *result.Result) { res.Run.Incomplete = "timed out" }}},
		{"check off", deployment, result.Unverified, []change{func(res *result.Result) { res.Run.DisabledChecks = []string{"unmanaged-field"} }}},
		{"other check off", deployment, result.Resolved, []change{func(res *result.Result) { res.Run.DisabledChecks = []string{"sync-hung"} }}},
		{"cluster down", deployment, result.Unverified, []change{func(res *result.Result) { res.Run.Clusters[0].Problem = "refused" }}},
		{"gap of everything", deployment, result.Unverified, []change{gap(result.Gap{})}},
		{"gap of the Application", deployment, result.Unverified, []change{gap(result.Gap{Application: ledger})}},
		{"gap of another Application", deployment, result.Resolved, []change{gap(result.Gap{Application: search})}},
		{"gap of the kind", deployment, result.Unverified, []change{gap(result.Gap{Cluster: "in-cluster", Group: "apps", Kind: "Deployment"})}},
		{"gap of the cluster's server", deployment, result.Unverified, []change{gap(result.Gap{Cluster: "https://kubernetes.default.svc"})}},
		{"gap on another cluster", deployment, result.Resolved, []change{gap(result.Gap{Cluster: "edge", Group: "apps", Kind: "Deployment"})}},
		{"gap in another group", deployment, result.Resolved, []change{gap(result.Gap{Group: "example.com", Kind: "Deployment"})}},
		{"gap of the namespace", deployment, result.Unverified, []change{gap(result.Gap{Namespace: "ledger"})}},
		{"gap of another namespace", deployment, result.Resolved, []change{gap(result.Gap{Namespace: "search"})}},
		{"gap of the object", deployment, result.Unverified, []change{gap(result.Gap{Group: "apps", Kind: "Deployment", Name: "ledger"})}},
		{"gap of another object", deployment, result.Resolved, []change{gap(result.Gap{Group: "apps", Kind: "Deployment", Name: "x"})}},
		{"Application deleted", deployment, result.Resolved, []change{deleted}},
		{"Application not listed", deployment, result.Unverified, []change{deleted, gap(result.Gap{Group: "argoproj.io", Kind: "Application", Namespace: "argocd"})}},
		{"no resource, gap of a kind", whole, result.Resolved, []change{secrets}},
		{"no resource, gap of the Application", whole, result.Unverified, []change{gap(result.Gap{Application: ledger})}},
		{"no Application", untracked, result.Resolved, nil},
		{"no Application, its neighbour failed", untracked, result.Unverified, []change{coverage(result.Failed)}},
		{"no Application, its neighbour's gap", untracked, result.Unverified, []change{gap(result.Gap{Application: ledger, Group: "apps", Kind: "Deployment"})}},
		{"no Application, a stranger failed", untracked, result.Resolved, []change{func(res *result.Result) { fail(res, 1) }}},
		{"rule stands, its kind unread", ownRule, result.Unverified, []change{ruleOf(ledger), secrets}},
		{"rule stands, another kind unread", ownRule, result.Resolved, []change{ruleOf(ledger), gap(result.Gap{Kind: "Service"})}},
		{"rule removed, its kind unread", ownRule, result.Resolved, []change{secrets}},
		{"shared rule stands, an Application failed", sharedRule, result.Unverified, []change{ruleOf(""), coverage(result.Failed)}},
		{"shared rule removed, an Application failed", sharedRule, result.Resolved, []change{coverage(result.Failed)}},
		{"shared rule gone, argocd-cm unread", sharedRule, result.Unverified, []change{gap(result.Gap{Cluster: "in-cluster", Kind: "ConfigMap", Namespace: "argocd", Name: "argocd-cm"})}},
	} {
		res := run(1)
		for _, change := range c.changes {
			change(res)
		}
		res = review(t, res, run(0, c.finding))
		equal(t, c.name, standings(res), map[string]string{"f": string(c.want) + " since Jan 7"})
		if c.want == result.Unverified && len(res.Unverified) == 1 && res.Unverified[0].StatusReason == "" {
			t.Errorf("%s: no reason is given", c.name)
		}
	}
}
