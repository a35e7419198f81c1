package mail_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// counts are what every output has to agree on. None includes info.
type counts struct{ Open, New, Waived, Unverified, Resolved, CameBack int }

// estate drifts, is mended and is waived at random, and keeps its own books on what each audit should report.
type estate struct {
	random *rand.Rand
	// drift is what is really there. known is what the audits have found and not yet seen to be gone.
	drift, known map[string]result.Severity
	wasResolved  map[string]bool
	waivers      []result.Waiver
}

func newEstate(seed uint64) *estate {
	return &estate{
		random: rand.New(rand.NewPCG(seed, 17)),
		drift:  map[string]result.Severity{}, known: map[string]result.Severity{}, wasResolved: map[string]bool{},
	}
}

func possibleFindings() []string {
	var ids []string
	for i := range 8 {
		ids = append(ids, fmt.Sprintf("shop-%d", i), fmt.Sprintf("ledger-%d", i))
	}
	return ids
}

func (e *estate) oneIn(n int) bool { return e.random.IntN(n) == 0 }

func (e *estate) anySeverity() result.Severity {
	return result.Severities()[e.random.IntN(len(result.Severities()))]
}

func (e *estate) change(now time.Time) {
	e.waivers = slices.DeleteFunc(slices.Clone(e.waivers), func(result.Waiver) bool { return e.oneIn(8) })
	for _, id := range possibleFindings() {
		if e.oneIn(3) {
			e.drift[id] = e.anySeverity()
		} else if e.oneIn(3) {
			delete(e.drift, id)
		}
		if e.oneIn(6) {
			e.waivers = append(e.waivers, result.Waiver{
				ID: id, Fields: []string{"data." + id}, Severity: e.anySeverity(), Reason: "Agreed on " + now.String(), Approver: lead,
				Expires: now.AddDate(0, 0, e.random.IntN(4)).Add(time.Hour),
			})
		}
	}
}

// audit changes the estate, and gives a result with gaps at random, and the counts that its review must have.
func (e *estate) audit(now time.Time) (*result.Result, counts) {
	e.change(now)
	res, unread := resultAt(now), map[string]bool{}
	for i := range res.Applications {
		switch app := &res.Applications[i]; e.random.IntN(10) {
		case 0:
			app.Coverage, app.Reason, unread[app.Team] = result.Failed, "the repository is down", true
		case 1:
			app.Coverage, unread[app.Team] = result.Partial, true
			res.Gaps = append(res.Gaps, result.Gap{Application: app.ID, Group: "apps", Kind: "Deployment", Reason: "forbidden"})
		}
	}
	if e.oneIn(12) {
		res.Run.Incomplete = "timed out"
	}
	var want counts
	count := func(n *int, severity result.Severity, applies bool) {
		if applies && severity != result.Info {
			*n++
		}
	}
	for _, id := range possibleFindings() {
		severity, isThere := e.drift[id]
		earlier, isKnown := e.known[id]
		switch f := finding(id, severity); {
		case isThere && !unread[f.Team]:
			waived := slices.ContainsFunc(e.waivers, func(w result.Waiver) bool {
				return w.ID == id && !w.Expires.Before(now) && w.Severity.AtLeast(severity)
			})
			count(&want.Waived, severity, waived)
			count(&want.Open, severity, !waived)
			count(&want.New, severity, !waived && !isKnown)
			count(&want.CameBack, severity, e.wasResolved[id])
			res.Findings, e.known[id] = append(res.Findings, f), severity
		case isKnown && (unread[f.Team] || res.Run.Incomplete != ""):
			count(&want.Unverified, earlier, true)
		case isKnown:
			count(&want.Resolved, earlier, true)
			e.wasResolved[id] = true
			delete(e.known, id)
		}
	}
	return res, want
}
