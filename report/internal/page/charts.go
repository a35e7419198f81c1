package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	maxTeamBars = 5
	// fewestColumns keeps a short trend from being drawn as a few slabs.
	fewestColumns = 10
	columnFill    = 0.72
)

// charts are drawn as SVG rectangles, placed in percent.
type charts struct {
	Coverage          []segment
	Severities, Teams []bar
	MoreTeams         int
	Trend             []column
	// Unfilled are the places of runs that the trend is too young to have.
	Unfilled []column
	Peak     int
}

type bar struct {
	Label    string
	Count    int
	Segments []segment
}

type column struct {
	Title    string
	X, Width percent
	Segments []segment
	// Incomplete is set for a run that stopped early.
	Incomplete bool
}

// segment is one part of a stacked bar. Its class picks its colour.
type segment struct {
	Class         string
	Count         int
	Start, Length percent
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func newCharts(res *result.Result) charts {
	apps := res.Totals.Applications
	c := charts{Coverage: stack(apps.Discovered, []segment{
		{Class: "audited", Count: apps.Audited}, {Class: "partial", Count: apps.Partial},
		{Class: "failed", Count: apps.Failed}, {Class: "excluded", Count: apps.Excluded},
	})}
	c.Severities = severityBars(res.Totals.Open)
	c.Teams, c.MoreTeams = present.Head(teamBars(res.Trend[len(res.Trend)-1].Teams), maxTeamBars)
	c.Trend, c.Peak = trendColumns(res.Trend)
	for i := range fewestColumns - len(res.Trend) {
		c.Unfilled = append(c.Unfilled, place(i, fewestColumns))
	}
	return c
}

// stack lays the segments that are not empty end to end, on a scale where full is 100%.
func stack(full int, segments []segment) []segment {
	segments = slices.DeleteFunc(segments, func(s segment) bool { return s.Count == 0 })
	var start percent
	for i := range segments {
		segments[i].Start, segments[i].Length = start, 100*percent(segments[i].Count)/percent(full)
		start += segments[i].Length
	}
	return segments
}

func bySeverity(counts result.Counts) []segment {
	var segments []segment
	for _, alarm := range alarms(counts) {
		segments = append(segments, segment{Class: string(alarm.Severity), Count: alarm.Count})
	}
	return segments
}

func severityBars(open result.Counts) []bar {
	longest := max(open.Critical, open.High, open.Medium, open.Low)
	var bars []bar
	for _, severity := range present.Alarms() {
		n := open.Of(severity)
		bars = append(bars, bar{string(severity), n, stack(longest, []segment{{Class: string(severity), Count: n}})})
	}
	return bars
}

func teamBars(teams map[string]result.Tally) []bar {
	var bars []bar
	for _, team := range slices.Sorted(maps.Keys(teams)) {
		if open := teams[team].Open; open.AtLeast(result.Low) > 0 {
			bars = append(bars, bar{present.Team(team), open.AtLeast(result.Low), bySeverity(open)})
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Count, a.Count) })
	for i := range bars {
		bars[i].Segments = stack(bars[0].Count, bars[i].Segments)
	}
	return bars
}

func trendColumns(trend []result.TrendPoint) (columns []column, peak int) {
	for _, point := range trend {
		peak = max(peak, point.Open.AtLeast(result.Low)+point.Unverified)
	}
	places := max(len(trend), fewestColumns)
	for i, point := range trend {
		c := place(places-len(trend)+i, places)
		c.Title, c.Incomplete = columnTitle(point), point.Incomplete
		c.Segments = stack(peak, append(bySeverity(point.Open), segment{Class: "unverified", Count: point.Unverified}))
		columns = append(columns, c)
	}
	return columns, peak
}

func place(i, of int) column {
	pitch := 100 / percent(of)
	return column{X: pitch * (percent(i) + (1-columnFill)/2), Width: pitch * columnFill}
}

func columnTitle(point result.TrendPoint) string {
	title := present.Moment(point.Time) + ": " + cmp.Or(present.Breakdown(point.Open), "no open findings")
	if point.Unverified > 0 {
		title += fmt.Sprintf(", %d unverified", point.Unverified)
	}
	title += fmt.Sprintf("; %d/%d audited", point.Audited, point.Discovered)
	if point.Incomplete {
		title += "; incomplete"
	}
	return title
}
