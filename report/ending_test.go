package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestHowAFindingEnds(t *testing.T) {
	hotfix := sample.Finding("f", "ledger", result.High, "spec.template.spec.containers[app].image")
	stuck := hotfix
	stuck.Category = result.Stuck
	pending := hotfix
	pending.ID, pending.Check = "next", "pending-sync"
	ignored := pending
	ignored.Check, ignored.Rule = "ignored-cluster-change", &result.RuleRef{ID: "new rule"}
	here, there := sample.Finding("here", "ledger", result.Info, "a"), sample.Finding("there", "search", result.Info, "a")
	there.Cause = here.Cause
	webhook := result.Finding{ID: "f", Check: here.Check, Severity: result.Low, Cluster: here.Cluster, Cause: here.Cause}
	outOfSync := run(1)
	outOfSync.Applications[0].ArgoCDSays = "OutOfSync"
	rechecked := func(res *result.Result, recheck result.Recheck) *result.Result {
		res.Rechecks = map[string]result.Recheck{"f": recheck}
		return res
	}
	ended := func(how result.EndedBy) result.Recheck { return result.Recheck{Status: result.Resolved, How: how} }

	for name, c := range map[string]struct {
		before, now *result.Result
		// want is nil for a finding that is unverified.
		want *result.Ending
	}{
		"with no evidence":            {run(0, hotfix), run(1), &result.Ending{How: result.EndedCleared}},
		"as the audit saw":            {run(0, hotfix), rechecked(run(1), ended(result.EndedDeclared)), &result.Ending{How: result.EndedDeclared}},
		"under another check":         {run(0, hotfix), run(1, pending), &result.Ending{How: result.EndedReplaced, Finding: "next"}},
		"under a new rule":            {run(0, hotfix), run(1, ignored), &result.Ending{How: result.EndedHidden, Finding: "next"}},
		"with its Application":        {run(0, hotfix), sample.Run(sample.Week(1), "search"), &result.Ending{How: result.EndedApplicationGone}},
		"still there, as noise":       {run(0, hotfix), rechecked(run(1), ended(result.EndedNoise)), &result.Ending{How: result.EndedNoise}},
		"still there, in its sibling": {run(0, hotfix, pending), rechecked(run(1, pending), ended(result.EndedNoise)), &result.Ending{How: result.EndedReplaced, Finding: "next"}},
		"the audit cannot tell":       {run(0, hotfix), rechecked(run(1), result.Recheck{Status: result.Unverified, Reason: "Too soon."}), nil},
		"all that it stood for went":  {run(0, webhook, here, there), run(1), &result.Ending{How: result.EndedCleared}},
		"a part of it stays":          {run(0, webhook, here, there), run(1, there), &result.Ending{How: result.EndedReplaced, Finding: "there"}},
		"a part of it was not read":   {run(0, webhook, here, there), fail(run(1), 1), nil},
		"still OutOfSync":             {run(0, stuck), outOfSync, nil},
	} {
		res := review(t, c.now, c.before)
		equal(t, name, find(t, append(res.Resolved, res.Unverified...), "f").Ending, c.want)
		equal(t, name+": resolved", slices.Contains(ids(res.Resolved), "f"), c.want != nil)
	}
}

func TestOnlyWhatWasFixedComesBack(t *testing.T) {
	drift := sample.Finding("f", "ledger", result.High, "spec.paused")
	other := drift
	other.ID, other.Check = "other", "pending-sync"
	var res *result.Result
	for week, findings := range [][]result.Finding{{drift}, nil, nil, {drift}, {other}, {drift}, nil, {drift}} {
		res = stored(t, review(t, run(week, findings...), res))
	}
	equal(t, "the times that it came back", res.Findings[0].CameBack, 2)
	equal(t, "the page says so", strings.Contains(string(encode(t, res, report.HTML)), "It came back 2 times.</b> Before that, it was resolved on 2030-02-18."), true)
}

func TestAFightWhoseFieldShowsAtLastIsNoWorse(t *testing.T) {
	between, seen := sample.Finding("f", "ledger", result.Low), sample.Finding("f", "ledger", result.Medium, "spec.replicas")
	between.Check, seen.Check = "controller-fight", "controller-fight"
	equal(t, "verdict", report.Verdict(review(t, run(1, seen), run(0, between))), "nothing new, 1 open, 2/2 audited")
}
