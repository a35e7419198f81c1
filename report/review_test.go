package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

// run is a week's run of two Applications with these findings.
func run(week int, findings ...result.Finding) *result.Result {
	res := sample.Run(sample.Week(week), "ledger", "search")
	res.Findings = findings
	return res
}

func fail(res *result.Result, application int) *result.Result {
	res.Applications[application].Coverage, res.Applications[application].Reason = result.Failed, "the repository is down"
	return res
}

// standings words each finding as "status since WEEK", with what else there is to say of it.
func standings(res *result.Result) map[string]string {
	all := map[string]string{}
	for _, findings := range [][]result.Finding{res.Findings, res.Resolved, res.Unverified} {
		for _, f := range findings {
			all[f.ID] = string(f.Status) + " since " + f.FirstSeen.Format("Jan 2")
			if f.Waived() {
				all[f.ID] += ", waived"
			}
			if len(f.ExpiredWaivers) > 0 {
				all[f.ID] += ", waiver expired"
			}
		}
	}
	return all
}

func TestSuccessiveRuns(t *testing.T) {
	lasting := sample.Finding("lasting", "ledger", result.Medium, "spec.paused")
	fixed := sample.Finding("fixed", "ledger", result.High, "spec.template.spec.hostNetwork")
	accepted := sample.Finding("accepted", "ledger", result.Low, "metadata.labels.debug")
	late := sample.Finding("late", "ledger", result.High, "spec.template.spec.hostPID")
	remote := sample.Finding("remote", "search", result.High, "spec.template.spec.hostIPC")
	mended := sample.Finding("mended", "search", result.Low, "metadata.labels.tier")
	waiver := sample.Waiver("accepted", result.Low, 1, "metadata.labels.debug")

	var last *result.Result
	for _, week := range []struct {
		res     *result.Result
		verdict string
		waiver  result.WaiverState
		want    map[string]string
	}{
		{run(0, lasting, fixed, accepted, remote, mended), "2 high, 1 medium, 1 more, 2/2 audited", result.WaiverActive, map[string]string{
			"lasting": "new since Jan 7", "fixed": "new since Jan 7", "accepted": "new since Jan 7, waived",
			"remote": "new since Jan 7", "mended": "new since Jan 7",
		}},
		{fail(run(1, lasting, accepted, late), 1), "1 new high, 1 resolved, 2 unverified, 1/2 audited", result.WaiverActive, map[string]string{
			"lasting": "ongoing since Jan 7", "fixed": "resolved since Jan 7", "accepted": "ongoing since Jan 7, waived",
			"late": "new since Jan 14", "remote": "unverified since Jan 7", "mended": "unverified since Jan 7",
		}},
		{fail(run(2, lasting, accepted, late), 1), "1 reopened, 2 unverified, 1/2 audited", result.WaiverExpired, map[string]string{
			"lasting": "ongoing since Jan 7", "accepted": "ongoing since Jan 7, waiver expired",
			"late": "ongoing since Jan 14", "remote": "unverified since Jan 7", "mended": "unverified since Jan 7",
		}},
		{run(3, remote, fixed), "1 new high, 4 resolved, 2/2 audited", result.WaiverExpired, map[string]string{
			"lasting": "resolved since Jan 7", "accepted": "resolved since Jan 7", "late": "resolved since Jan 14",
			"remote": "ongoing since Jan 7", "mended": "resolved since Jan 7", "fixed": "new since Jan 28",
		}},
	} {
		last = stored(t, review(t, week.res, last, waiver))
		when := last.Run.Time.Format("Jan 2 ")
		equal(t, when+"findings", standings(last), week.want)
		equal(t, when+"verdict", report.Verdict(last), week.verdict)
		equal(t, when+"waiver", last.Waivers[0].State, week.waiver)
	}
	equal(t, "last seen before the outage", find(t, last.Resolved, "mended").LastSeen, sample.Week(0))
	var trend [][2]int
	for _, point := range last.Trend {
		trend = append(trend, [2]int{point.Open.AtLeast(result.Low), point.Unverified})
	}
	equal(t, "open and unverified in each run", trend, [][2]int{{4, 0}, {2, 2}, {3, 2}, {2, 0}})
}

func TestWorsening(t *testing.T) {
	res := story(t)
	grown := find(t, res.Findings, "grown")
	equal(t, "worsened from", grown.WorsenedFrom, result.Low)
	equal(t, "added fields", grown.AddedFields, []string{"spec.template.spec.containers[app].securityContext.privileged"})
	equal(t, "a waived label must not hide privilege", grown.Waived(), false)
	equal(t, "outgrown", grown.OutgrownWaivers, []string{res.Waivers[2].Key})
	equal(t, "verdict", report.Verdict(res), "1 worse (1 critical), 2 new medium, 2 new low, 2 reopened, 1 resolved, 1 unverified, 2/5 audited")
}

func TestSeeingMoreAfterAnOutageIsNotWorse(t *testing.T) {
	withoutGit := func(res *result.Result) *result.Result {
		res.Applications[0].Coverage, res.Applications[0].Reason = result.Partial, "the repository is down"
		return res
	}
	partial := review(t, withoutGit(run(0, sample.Finding("f", "ledger", result.Low))), nil)
	medium, high := sample.Finding("f", "ledger", result.Medium, "spec.paused"), sample.Finding("f", "ledger", result.High)
	equal(t, "after the outage", review(t, run(1, medium), partial).Findings[0].Worsened(), false)
	equal(t, "grave, after the outage", review(t, run(1, high), partial).Findings[0].Worsened(), true)
	equal(t, "in a lasting outage", review(t, withoutGit(run(1, medium)), partial).Findings[0].Worsened(), true)
}

func TestReviewIsIdempotentAndLeavesItsInputsAlone(t *testing.T) {
	first, second, waivers := sample.Story()
	baseline := review(t, first, nil, waivers...)
	once := review(t, second, baseline, waivers...)
	equal(t, "the same again", review(t, once, baseline, waivers...), story(t))
	equal(t, "with nothing given", review(t, once, nil), story(t))
	equal(t, "the first review", once, story(t))
	untouched, untouchedSecond, _ := sample.Story()
	equal(t, "the result", second, untouchedSecond)
	equal(t, "the baseline", baseline, review(t, untouched, nil, waivers...))
	equal(t, "an empty list of waivers", review(t, once, nil, []result.Waiver{}...).Totals.Waived, result.Counts{})
}

func TestReviewAgainstAnOlderBaseline(t *testing.T) {
	old, gone := sample.Finding("old", "ledger", result.Low), sample.Finding("gone", "ledger", result.Low)
	between, brief := sample.Finding("between", "ledger", result.Low), sample.Finding("brief", "ledger", result.Low)
	unseen := sample.Finding("unseen", "search", result.Low)
	mailed := review(t, run(0, old, gone), nil)
	latest := review(t, fail(run(2, old, between), 1), review(t, run(1, old, between, brief, unseen), mailed))

	since := review(t, stored(t, latest), mailed)
	equal(t, "findings", standings(since), map[string]string{
		"old": "ongoing since Jan 7", "between": "new since Jan 14", "gone": "resolved since Jan 7", "unseen": "unverified since Jan 14",
	})
	equal(t, "baseline", since.Baseline.Time, sample.Week(0))
	equal(t, "trend", since.Trend, latest.Trend)
}

func TestBaselinesThatDoNotFit(t *testing.T) {
	for want, change := range map[string]func(baseline *result.Result){
		"in namespace gitops, not argocd": func(b *result.Result) { b.Run.ArgoCD.Namespace = "gitops" },
		"UID other, not uid-1":            func(b *result.Result) { b.Run.Clusters[0].UID = "other" },
		"at https://other.example.com":    func(b *result.Result) { b.Run.Clusters, b.Run.ArgoCD.URL = nil, "https://other.example.com" },
		"no Application in common":        func(b *result.Result) { b.Run.Clusters, b.Applications = nil, sample.Run(b.Run.Time, "x").Applications },
		"later than this run":             func(b *result.Result) { b.Run.Time = sample.Week(2) },
	} {
		baseline := run(0, sample.Finding("theirs", "ledger", result.High))
		change(baseline)
		res := review(t, review(t, run(1), baseline), baseline)
		if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], want) {
			t.Errorf("warnings are %q, want one with %q", res.Warnings, want)
		}
		if res.Baseline != nil || len(res.Resolved) > 0 || len(res.Trend) != 1 {
			t.Errorf("%s: the baseline was used: %+v", want, res.Review)
		}
	}

	newer := run(0)
	newer.SchemaVersion++
	_, err := report.Review(run(1), report.ReviewOptions{Baseline: newer})
	wantError(t, err, "upgrade driftaudit")
}

func TestGroups(t *testing.T) {
	res := sample.Run(sample.Week(1))
	for _, application := range sample.Fleet(0, 300, 0).Applications {
		labelled := sample.Finding(application.Namespace, application.Namespace, result.Low)
		labelled.Cause, labelled.Team = "A webhook adds a label", "everyone"
		res.Findings = append(res.Findings, labelled)
	}
	old := []result.Finding{sample.Finding("old high", "a", result.High), sample.Finding("old critical", "a", result.Critical)}
	res.Findings = append(append(res.Findings, old...), sample.Finding("new info", "a", result.Info), sample.Finding("new high", "a", result.High))

	groups := review(t, res, run(0, old...)).Groups
	var causes []string
	for _, group := range groups {
		causes = append(causes, strings.TrimPrefix(group.Cause, "Cause of "))
	}
	equal(t, "order", causes, []string{"new high", "old critical", "A webhook adds a label", "old high", "new info"})
	webhook := groups[2]
	equal(t, "findings, Applications, new", []int{len(webhook.Findings), webhook.Applications, webhook.New}, []int{300, 300, 300})
	equal(t, "teams", webhook.Teams, []string{"everyone"})
}

func TestAnHourlyJobKeepsThirteenWeeksOfTrend(t *testing.T) {
	var res *result.Result
	for hour := range 24 * 100 {
		res = review(t, sample.Run(sample.Monday.Add(time.Duration(hour)*time.Hour), "ledger"), res)
	}
	if span := res.Run.Time.Sub(res.Trend[0].Time); span < 90*24*time.Hour || span > 91*24*time.Hour || len(res.Trend) > 91+12 {
		t.Errorf("the trend has %d points over %v", len(res.Trend), span)
	}
	equal(t, "the twelfth latest", res.Trend[len(res.Trend)-12].Time, res.Run.Time.Add(-11*time.Hour))
}
