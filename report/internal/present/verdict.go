package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// namedSeverities is how many severities a verdict spells out. It has to fit a mail's subject.
const namedSeverities = 2

// Clause is one part of a verdict. Topic says what it counts, so that the page can link it.
type Clause struct {
	Text  string
	Topic Topic
	// Severities is set where it counts only some.
	Severities []result.Severity
}

// Topic is what a clause counts. The empty one counts nothing.
type Topic string

// The topics.
const (
	AboutOpen       Topic = "open"
	AboutNew        Topic = "new"
	AboutWorse      Topic = "worse"
	AboutReopened   Topic = "reopened"
	AboutWaived     Topic = "waived"
	AboutResolved   Topic = "resolved"
	AboutUnverified Topic = "unverified"
	AboutCoverage   Topic = "coverage"
)

// Verdict sums up a reviewed result in one line.
func Verdict(res *result.Result) string {
	var texts []string
	for _, clause := range Clauses(res) {
		texts = append(texts, clause.Text)
	}
	return strings.Join(texts, ", ")
}

// Clauses gives the verdict in its parts.
func Clauses(res *result.Result) []Clause {
	figures, applications := FiguresOf(res.Totals), res.Totals.Applications
	resolved := "resolved"
	if figures.Replaced > 0 {
		resolved += fmt.Sprintf(" (%d replaced)", figures.Replaced)
	}
	clauses := slices.Concat(
		news(res), counted(figures.Resolved, resolved, AboutResolved), counted(figures.Unverified, "unverified", AboutUnverified),
		[]Clause{{Text: fmt.Sprintf("%d/%d audited", applications.Audited, applications.Discovered), Topic: AboutCoverage}},
	)
	if res.Totals.Gaps > 0 && applications.Partial+applications.Failed == 0 {
		clauses = append(clauses, Clause{Text: Count(res.Totals.Gaps, "gap"), Topic: AboutCoverage})
	}
	if res.Run.Incomplete != "" {
		clauses[0].Text = "incomplete: " + clauses[0].Text
	}
	return clauses
}

func counted(n int, label string, topic Topic) []Clause {
	if n == 0 {
		return nil
	}
	return []Clause{{Text: fmt.Sprintf("%d %s", n, label), Topic: topic}}
}

func news(res *result.Result) []Clause {
	sum, figures := res.Totals, FiguresOf(res.Totals)
	switch {
	case figures.Open == 0 && sum.Applications.Audited+sum.Applications.Partial == 0:
		return []Clause{{Text: "nothing audited"}}
	case figures.Open == 0 && figures.Unverified > 0:
		return []Clause{{Text: "nothing new"}}
	case figures.Open == 0 && figures.Waived > 0:
		return []Clause{{Text: "nothing open"}}
	case figures.Open == 0:
		return []Clause{{Text: "no findings"}}
	case res.Baseline == nil:
		return bySeverity(sum.Open, "%d %s", "more", AboutOpen)
	case figures.New+figures.Worse+figures.Reopened == 0:
		return append([]Clause{{Text: "nothing new"}}, counted(figures.Open, "open", AboutOpen)...)
	}
	fresh := bySeverity(sum.New, "%d new %s", "more new", AboutNew)
	worse, reopened := counted(figures.Worse, "worse", AboutWorse), counted(figures.Reopened, "reopened", AboutReopened)
	if peak := Worst(sum.Worsened); peak.Rank() > Worst(sum.New).Rank() {
		worse[0].Text += fmt.Sprintf(" (%d %s)", sum.Worsened.Of(peak), peak)
		return slices.Concat(worse, fresh, reopened)
	}
	return slices.Concat(fresh, worse, reopened)
}

// Worst gives the worst severity that is counted, or else info.
func Worst(counts result.Counts) result.Severity {
	for _, severity := range Alarms() {
		if counts.Of(severity) > 0 {
			return severity
		}
	}
	return result.Info
}

func bySeverity(counts result.Counts, format, restLabel string, topic Topic) []Clause {
	var parts []Clause
	var others []result.Severity
	rest := 0
	for _, severity := range Alarms() {
		if n := counts.Of(severity); n > 0 && len(parts) < namedSeverities {
			parts = append(parts, Clause{fmt.Sprintf(format, n, severity), topic, []result.Severity{severity}})
		} else if n > 0 {
			rest, others = rest+n, append(others, severity)
		}
	}
	if rest > 0 {
		parts = append(parts, Clause{fmt.Sprintf("%d %s", rest, restLabel), topic, others})
	}
	return parts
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
	figures := FiguresOf(sum)
	open := Count(figures.Open, "open finding")
	if breakdown := Breakdown(sum.Open); breakdown != "" {
		open += " (" + breakdown + ")"
	}
	parts := appendCount([]string{open}, figures.Waived, "waived")
	return strings.Join(appendCount(parts, figures.Info, "for information"), ", ")
}

// Disagrees reports whether the audit's model of Argo CD gave another verdict than Argo CD on any resource.
func Disagrees(agreement result.Agreement) bool { return agreement.Agreed < agreement.Compared }
