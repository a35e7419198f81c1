package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const maxTeamBars = 5

// charts are drawn as SVG rectangles, placed in percent.
type charts struct {
	Coverage          []segment
	Severities, Teams []bar
	MoreTeams         int
	Trend             []column
}

type bar struct {
	Label    string
	Count    int
	Segments []segment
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
	c.Trend = trendColumns(res.Trend)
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
		if open := teams[team].Open; present.Total(open) > 0 {
			bars = append(bars, bar{present.Team(team), present.Total(open), bySeverity(open)})
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Count, a.Count) })
	for i := range bars {
		bars[i].Segments = stack(bars[0].Count, bars[i].Segments)
	}
	return bars
}
