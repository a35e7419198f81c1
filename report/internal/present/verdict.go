package present

import (
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// namedSeverities is how many severities a verdict spells out. It has to fit a mail's subject.
const namedSeverities = 2

// Verdict sums up a reviewed result in one line.
func Verdict(res *result.Result) string {
	sum := res.Totals
	parts := news(res)
	parts = appendCount(parts, sum.Resolved.AtLeast(result.Low), "resolved")
	parts = appendCount(parts, sum.Unverified.AtLeast(result.Low), "unverified")
	parts = append(parts, fmt.Sprintf("%d/%d audited", sum.Applications.Audited, sum.Applications.Discovered))
	if sum.Gaps > 0 && sum.Applications.Partial+sum.Applications.Failed == 0 {
		parts = append(parts, Count(sum.Gaps, "gap"))
	}
	if res.Run.Incomplete != "" {
		return "incomplete: " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}

func news(res *result.Result) []string {
	sum := res.Totals
	open := sum.Open.AtLeast(result.Low)
	switch {
	case open == 0 && sum.Applications.Audited+sum.Applications.Partial == 0:
		return []string{"nothing audited"}
	case open == 0 && sum.Unverified.AtLeast(result.Low) > 0:
		return []string{"nothing new"}
	case open == 0 && sum.Waived.AtLeast(result.Low) > 0:
		return []string{"nothing open"}
	case open == 0:
		return []string{"no findings"}
	case res.Baseline == nil:
		return bySeverity(sum.Open, "%d %s", "more")
	}
	fresh := bySeverity(sum.New, "%d new %s", "more new")
	worse := appendCount(nil, sum.Worsened.AtLeast(result.Low), "worse")
	switch peak := worst(sum.Worsened); {
	case len(fresh)+len(worse) == 0:
		return []string{"nothing new", fmt.Sprintf("%d open", open)}
	case peak.Rank() > worst(sum.New).Rank():
		return append([]string{fmt.Sprintf("%s (%d %s)", worse[0], sum.Worsened.Of(peak), peak)}, fresh...)
	}
	return append(fresh, worse...)
}

func worst(counts result.Counts) result.Severity {
	for _, severity := range Alarms() {
		if counts.Of(severity) > 0 {
			return severity
		}
	}
	return result.Info
}

func bySeverity(counts result.Counts, format, restLabel string) []string {
	var parts []string
	rest := 0
	for _, severity := range Alarms() {
		if n := counts.Of(severity); n > 0 && len(parts) < namedSeverities {
			parts = append(parts, fmt.Sprintf(format, n, severity))
		} else {
			rest += n
		}
	}
	return appendCount(parts, rest, restLabel)
}

func appendCount(parts []string, n int, label string) []string {
	if n == 0 {
		return parts
	}
	return append(parts, fmt.Sprintf("%d %s", n, label))
}

// Breakdown gives "1 critical, 4 low", leaving out info and what is zero.
func Breakdown(counts result.Counts) string {
	var parts []string
	for _, severity := range Alarms() {
		parts = appendCount(parts, counts.Of(severity), string(severity))
	}
	return strings.Join(parts, ", ")
}

// Coverage gives "794 of 800 Applications audited (2 partial, 4 failed)".
func Coverage(counts result.CoverageCounts) string {
	text := fmt.Sprintf("%s of %s audited", Number(counts.Audited), Count(counts.Discovered, "Application"))
	rest := appendCount(appendCount(appendCount(nil, counts.Partial, "partial"), counts.Failed, "failed"), counts.Excluded, "excluded")
	if len(rest) == 0 {
		return text
	}
	return text + " (" + strings.Join(rest, ", ") + ")"
}

// Agreement says how far the audit's model of Argo CD agreed with Argo CD, or nothing where none was compared.
func Agreement(agreement result.Agreement) string {
	if agreement.Compared == 0 {
		return ""
	}
	return fmt.Sprintf("The audit's model of Argo CD gave Argo CD's own verdict on %s of %s.",
		Number(agreement.Agreed), Count(agreement.Compared, "resource"))
}

// Standing gives "12 open findings (1 high, 11 low), 2 waived, 30 for information".
func Standing(sum result.Totals) string {
	open := Count(sum.Open.AtLeast(result.Low), "open finding")
	if breakdown := Breakdown(sum.Open); breakdown != "" {
		open += " (" + breakdown + ")"
	}
	parts := appendCount([]string{open}, sum.Waived.AtLeast(result.Info), "waived")
	return strings.Join(appendCount(parts, sum.Open.Info, "for information"), ", ")
}

// Disagrees reports whether the audit's model of Argo CD gave another verdict than Argo CD on any resource.
func Disagrees(agreement result.Agreement) bool { return agreement.Agreed < agreement.Compared }
