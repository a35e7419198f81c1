package report

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// ErrGateTripped is wrapped by every error of Gate.Check.
var ErrGateTripped = errors.New("gate tripped")

// Gate says which results should fail a job. The zero value passes all.
type Gate struct {
	// FailOn trips on an open finding of this severity or worse. Waived findings do not count.
	FailOn result.Severity
	// FailOnGaps trips where the run could not look. Applications that were excluded on purpose do not count.
	FailOnGaps bool
}

// Check gives nil if res passes, and else says what tripped the gate.
func (g Gate) Check(res *result.Result) error {
	res = reviewed(res)
	var reasons []string
	if n := res.Totals.Open.AtLeast(g.FailOn); g.FailOn != "" && n > 0 {
		reasons = append(reasons, fmt.Sprintf("%s of severity %s or worse", present.Count(n, "open finding"), g.FailOn))
	}
	if g.FailOnGaps {
		reasons = append(reasons, gapReasons(res)...)
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrGateTripped, strings.Join(reasons, "; "))
}

func gapReasons(res *result.Result) []string {
	var reasons []string
	if res.Run.Incomplete != "" {
		reasons = append(reasons, "the run is incomplete")
	}
	if n := res.Totals.Applications.Partial + res.Totals.Applications.Failed; n > 0 {
		reasons = append(reasons, present.Count(n, "Application")+" not fully audited")
	}
	if res.Totals.Gaps > 0 {
		reasons = append(reasons, present.Count(res.Totals.Gaps, "coverage gap"))
	}
	return reasons
}

// Verdict sums up a result in one line, such as "3 new high, 9 resolved, 794/800 audited". It leaves out info.
func Verdict(res *result.Result) string { return present.Verdict(reviewed(res)) }
