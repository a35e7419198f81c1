package page

import (
	"cmp"
	"fmt"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	// fewestColumns keeps a short trend from being drawn as a few slabs.
	fewestColumns = 4
	columnFill    = 0.62
	// The card has room for this many figures, and this many dates. The table of runs has them all.
	mostFigures = 8
	mostDates   = 4
	// The bars stand on barFoot, with their dates below and their figures above.
	barFoot    percent = 82
	tallestBar percent = 66
)

// column is one run in the trend.
type column struct {
	Title            string
	X, Width, Middle percent
	Segments         []segment
	// Figure stands at Top, and Date below the bar. They are empty where there is no room.
	Figure, Date string
	Top          percent
	// Incomplete is set for a run that stopped early.
	Incomplete bool
}

func trendColumns(trend []result.TrendPoint) []column {
	peak := 0
	for _, point := range trend {
		peak = max(peak, present.Total(point.Open)+point.Unverified)
	}
	places := max(len(trend), fewestColumns)
	pitch := 100 / percent(places)
	// Labels are counted back from this run, and each date has a figure.
	figureEvery := (places + mostFigures - 1) / mostFigures
	dateEvery := figureEvery * ((places + mostDates*figureEvery - 1) / (mostDates * figureEvery))
	columns := make([]column, len(trend))
	for i, point := range trend {
		runsAgo := len(trend) - 1 - i
		c := column{
			Title: columnTitle(point), Incomplete: point.Incomplete,
			Middle: 100 - pitch*(percent(runsAgo)+0.5), Width: pitch * columnFill, Top: barFoot,
			Segments: stack(peak, append(bySeverity(point.Open), segment{Class: "unverified", Count: point.Unverified})),
		}
		c.X = c.Middle - c.Width/2
		for j := range c.Segments {
			part := &c.Segments[j]
			part.Length *= tallestBar / 100
			c.Top -= part.Length
			part.Start = c.Top
		}
		if runsAgo%figureEvery == 0 {
			c.Figure = present.Number(present.Total(point.Open))
		}
		if runsAgo%dateEvery == 0 {
			c.Date = point.Time.UTC().Format("Jan 2")
		}
		columns[i] = c
	}
	return columns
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
