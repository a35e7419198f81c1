// Package metrics gives a result as Prometheus metrics.
package metrics

import (
	"cmp"
	"io"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Write writes the text format.
func Write(w io.Writer, res *result.Result) error {
	families, err := Gatherer(res).Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// Gatherer holds the metrics of a reviewed result or, for nil, of a run that failed.
func Gatherer(res *result.Result) prometheus.Gatherer {
	g := gauges{prometheus.NewRegistry()}
	complete := g.vector("last_run_complete", "1 if the last run finished, 0 if it failed or stopped early.").WithLabelValues()
	if res == nil {
		return g
	}
	finished := float64(cmp.Or(res.Run.Finished, res.Run.Time).Unix())
	g.set("last_run_timestamp_seconds", "When the last run that gave a report ended.", finished)
	if res.Run.Incomplete == "" {
		complete.Set(1)
		g.set("last_success_timestamp_seconds", "When the last complete run ended.", finished)
	}
	if !res.Run.Started.IsZero() && !res.Run.Finished.IsZero() {
		g.set("run_duration_seconds", "How long the audit took.", res.Run.Finished.Sub(res.Run.Started).Seconds())
	}
	g.coverage(res.Totals)
	g.findings(res)
	g.waivers(res.Waivers)
	return g
}

type gauges struct{ *prometheus.Registry }

func (g gauges) vector(name, help string, labels ...string) *prometheus.GaugeVec {
	vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "driftaudit", Name: name, Help: help}, labels)
	g.MustRegister(vector)
	return vector
}

func (g gauges) set(name, help string, value float64) {
	g.vector(name, help).WithLabelValues().Set(value)
}

func (g gauges) coverage(totals result.Totals) {
	applications := g.vector("applications", "Applications, by how far they were audited.", "coverage")
	counts := totals.Applications
	for coverage, n := range map[result.Coverage]int{
		result.Audited: counts.Audited, result.Partial: counts.Partial, result.Failed: counts.Failed, result.Excluded: counts.Excluded,
	} {
		applications.WithLabelValues(string(coverage)).Set(float64(n))
	}
	g.set("coverage_gaps", "Things that could not be read or compared.", float64(totals.Gaps))
}

// findings gives zeros too: a Pushgateway keeps a metric's old series until a push brings at least one.
func (g gauges) findings(res *result.Result) {
	sum := res.Totals
	byState := g.vector("findings", "Findings by state. New, worsened and reopened ones are also counted as open.", "state", "severity")
	byTeam := g.vector("team_open_findings", "Open findings by team.", "team", "severity")
	for _, severity := range result.Severities() {
		for state, counts := range map[string]result.Counts{
			"open": sum.Open, "new": sum.New, "worsened": sum.Worsened, "reopened": sum.Reopened,
			"waived": sum.Waived, "resolved": sum.Resolved, "unverified": sum.Unverified,
		} {
			byState.WithLabelValues(state, string(severity)).Set(float64(counts.Of(severity)))
		}
		for team, tally := range res.Trend[len(res.Trend)-1].Teams {
			byTeam.WithLabelValues(strings.ToValidUTF8(team, "\uFFFD"), string(severity)).Add(float64(tally.Open.Of(severity)))
		}
	}
}

func (g gauges) waivers(uses []result.WaiverUse) {
	byState := g.vector("waivers", "Waivers by state.", "state")
	for _, state := range []result.WaiverState{result.WaiverActive, result.WaiverUnused, result.WaiverExpired, result.WaiverOutgrown} {
		byState.WithLabelValues(string(state))
	}
	for _, use := range uses {
		byState.WithLabelValues(string(use.State)).Inc()
	}
}
