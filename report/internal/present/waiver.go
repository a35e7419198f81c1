package present

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// ExpiryNotice is how long before its expiry a waiver is called out.
const ExpiryNotice = 14 * day

// ExpiresSoon reports whether an active waiver is near its end.
func ExpiresSoon(use result.WaiverUse, now time.Time) bool {
	return use.State == result.WaiverActive && use.Expires.Sub(now) <= ExpiryNotice
}

// WaiverCount counts the waivers that need attention for one reason.
type WaiverCount struct {
	// State is a waiver's, or "expiring".
	State, Text string
}

// WaiverCounts lists the reasons that apply to any waiver, the most pressing first.
func WaiverCounts(res *result.Result) []WaiverCount {
	const expiring = "expiring"
	byState := map[result.WaiverState]int{}
	for _, use := range res.Waivers {
		if byState[use.State]++; ExpiresSoon(use, res.Run.Time) {
			byState[expiring]++
		}
	}
	var counts []WaiverCount
	for _, state := range []result.WaiverState{result.WaiverExpired, result.WaiverOutgrown, result.WaiverUnused, expiring} {
		text := fmt.Sprintf("%d %s", byState[state], state)
		if state == expiring {
			text += fmt.Sprintf(" within %d days", ExpiryNotice/day)
		}
		if byState[state] > 0 {
			counts = append(counts, WaiverCount{string(state), text})
		}
	}
	return counts
}

// WaiverAttention gives "1 expired, 2 unused, 1 expiring within 14 days", or nothing.
func WaiverAttention(res *result.Result) string {
	var texts []string
	for _, count := range WaiverCounts(res) {
		texts = append(texts, count.Text)
	}
	return strings.Join(texts, ", ")
}

// Outgrown says why a waiver that is in date leaves a finding open. uncovered are the fields that it does not name.
func Outgrown(use result.WaiverUse, finding *result.Finding, uncovered, changed []string) string {
	var reasons []string
	if !use.Severity.AtLeast(finding.Severity) {
		reasons = append(reasons, fmt.Sprintf("It covers findings up to %s, and this one is %s.", use.Severity, finding.Severity))
	}
	if len(uncovered) > 0 {
		reasons = append(reasons, "It does not name "+some(uncovered)+".")
	}
	if len(changed) > 0 {
		reasons = append(reasons, "The value of "+some(changed)+" has changed since it was approved.")
	}
	return strings.Join(reasons, " ")
}

// some gives "a", "a and b" or "a, b, c and 2 more".
func some(names []string) string {
	shown, rest := Head(names, 3)
	if rest > 0 {
		shown = append(slices.Clone(shown), Number(rest)+" more")
	}
	last := len(shown) - 1
	return Join(" and ", strings.Join(shown[:last], ", "), shown[last])
}
