package audit

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/result"
)

func (s Selector) isSet() bool {
	return s.Labels != "" || len(slices.Concat(s.Applications, s.Projects, s.Namespaces, s.Clusters)) > 0
}

// applySelection sets aside the findings that belong to no Application and concern none of the selected ones.
func (t *tally) applySelection(noise noiseTally) {
	res := t.result
	isExcluded := func(app result.Application) bool { return app.Coverage == result.Excluded }
	if !t.policy.Select.isSet() || !slices.ContainsFunc(res.Applications, isExcluded) {
		return
	}
	type destination struct{ cluster, namespace string }
	destinations, rules := map[destination]bool{}, map[string]bool{}
	for _, v := range t.verdicts {
		if isExcluded(v.application) {
			continue
		}
		destinations[destination{v.application.Cluster, v.application.Namespace}] = true
		for _, use := range v.systemRules {
			rules[use.Rule.ID] = rules[use.Rule.ID] || use.Concerns()
		}
	}
	concernsSelection := func(finding result.Finding) bool {
		switch {
		case finding.Application != "":
			return true
		case finding.Resource != nil:
			return destinations[destination{finding.Cluster, check.KeyOf(finding.Resource).Namespace}]
		case finding.Rule != nil && t.systemRules[finding.Rule.ID] != nil:
			return rules[finding.Rule.ID]
		}
		// A setting that Argo CD cannot read bears on every Application.
		return len(destinations) > 0
	}
	res.Findings = slices.DeleteFunc(res.Findings, func(finding result.Finding) bool {
		if concernsSelection(finding) {
			return false
		}
		if _, counted := res.Rechecks[finding.ID]; !counted {
			noise.of("not-selected", "About argocd-cm, or an object of no Application, and of no concern to the selected Applications.").Count++
		}
		res.Rechecks[finding.ID] = result.Recheck{Status: result.Unverified, Reason: "It concerns none of the selected Applications."}
		return true
	})
}
