package report_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestGatesAndVerdicts(t *testing.T) {
	high, info := sample.Finding("high", "ledger", result.High), sample.Finding("info", "ledger", result.Info)
	excluded, stopped, gappy := run(0), run(0), run(0)
	excluded.Applications[0].Coverage = result.Excluded
	stopped.Run.Incomplete = "timed out"
	gappy.Gaps = []result.Gap{{Kind: "Secret", Reason: "forbidden"}}
	strict := report.Gate{FailOn: result.Low, FailOnGaps: true}

	for _, c := range []struct {
		res             *result.Result
		gate            report.Gate
		verdict, reason string
	}{
		{run(0, info), strict, "no findings, 2/2 audited", ""},
		{run(0, info), report.Gate{FailOn: result.Info}, "no findings, 2/2 audited", "1 open finding of severity info or worse"},
		{run(0, high), report.Gate{FailOn: result.High}, "1 high, 2/2 audited", "1 open finding of severity high or worse"},
		{run(0, high), report.Gate{FailOn: result.Critical}, "1 high, 2/2 audited", ""},
		{fail(run(0, high), 1), report.Gate{}, "1 high, 1/2 audited", ""},
		{review(t, run(1, high), run(0, high, info)), strict, "nothing new, 1 open, 2/2 audited", "1 open finding of severity low or worse"},
		{review(t, run(0, high), nil, sample.Waiver("high", result.High, 0)), strict, "nothing open, 2/2 audited", ""},
		{review(t, run(1, high), nil, sample.Waiver("high", result.High, 0)), strict, "1 high, 2/2 audited", "1 open finding of severity low or worse"},
		{fail(fail(run(0), 0), 1), strict, "nothing audited, 0/2 audited", "2 Applications not fully audited; 2 coverage gaps"},
		{excluded, strict, "no findings, 1/2 audited", ""},
		{stopped, strict, "incomplete: no findings, 2/2 audited", "the run is incomplete"},
		{gappy, strict, "no findings, 2/2 audited, 1 gap", "1 coverage gap"},
	} {
		equal(t, "verdict", report.Verdict(c.res), c.verdict)
		if err := c.gate.Check(c.res); c.reason == "" {
			equal(t, c.verdict, err, nil)
		} else {
			wantErrorIs(t, err, report.ErrGateTripped)
			wantError(t, err, c.reason)
		}
	}
}
