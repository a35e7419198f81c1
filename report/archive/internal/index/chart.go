package index

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// The chart is drawn in a box of this size, and stretched to the page.
const (
	chartWidth  = 1000
	chartHeight = 100
	widestBar   = 22
	thinnestBar = 0.5
)

// Chart has a bar for each run, placed by its time, so that a missed run shows as a hole.
type Chart struct {
	Bars        []Bar
	Width       float64
	Most        int
	First, Last time.Time
}

// Bar is one run's open findings, stacked by severity.
type Bar struct {
	X      float64
	Title  string
	Failed bool
	Blocks []Block
}

// Block is one severity in a bar.
type Block struct {
	Severity  result.Severity
	Y, Height float64
}

// Chart gives nil where there is no trend to show.
func (p *Page) Chart() *Chart {
	var times []time.Time
	chart := &Chart{Most: 1}
	for _, run := range p.Runs {
		if times = append(times, run.Time); run.Totals != nil {
			chart.Most = max(chart.Most, present.Total(run.Totals.Open))
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	if times = slices.Compact(times); len(times) < 2 {
		return nil
	}
	chart.First, chart.Last = times[0], times[len(times)-1]
	var intervals []time.Duration
	for i := range times[1:] {
		intervals = append(intervals, times[i+1].Sub(times[i]))
	}
	slices.Sort(intervals)
	span := float64(chart.Last.Sub(chart.First))
	chart.Width = min(max(0.72*chartWidth*float64(intervals[len(intervals)/2])/span, thinnestBar), widestBar)
	for _, run := range p.Runs {
		chart.Bars = append(chart.Bars, chart.bar(run, float64(run.Time.Sub(chart.First))/span))
	}
	return chart
}

// bar draws a run at a position from 0 to 1.
func (c *Chart) bar(run Run, position float64) Bar {
	bar := Bar{X: position * (chartWidth - c.Width), Failed: run.Totals == nil}
	standing := "failed"
	if !bar.Failed {
		standing = present.Standing(*run.Totals)
		top := float64(chartHeight)
		for _, severity := range present.Alarms() {
			if height := chartHeight * float64(run.Totals.Open.Of(severity)) / float64(c.Most); height > 0 {
				top -= height
				bar.Blocks = append(bar.Blocks, Block{severity, top, height})
			}
		}
	}
	bar.Title = fmt.Sprintf("Run %d, %s: %s", run.Number, present.Date(run.Time), standing)
	return bar
}
