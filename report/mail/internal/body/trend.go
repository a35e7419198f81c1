package body

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	trendWeeks = 8
	barHeight  = 56
)

// week is one bar of the trend: the last run of that week.
type week struct {
	Date, Open string
	// Height is in pixels.
	Height int
	// Partial marks a run that could not look everywhere, so that it does not pass for a better one.
	Partial, Latest bool
}

// weeks counts back from the newest run. One week alone is no trend.
func weeks(trend []result.TrendPoint) []week {
	var points []result.TrendPoint
	lastWeek, most := -1, 1
	for _, point := range slices.Backward(trend) {
		if ago := present.Days(point.Time, trend[len(trend)-1].Time) / 7; ago > lastWeek && ago < trendWeeks {
			points, lastWeek, most = append(points, point), ago, max(most, point.Open.AtLeast(result.Low))
		}
	}
	if len(points) < 2 {
		return nil
	}
	var bars []week
	for i, point := range slices.Backward(points) {
		open := point.Open.AtLeast(result.Low)
		bars = append(bars, week{
			Date: point.Time.UTC().Format("Jan 2"), Open: present.Number(open), Height: max(2, open*barHeight/most),
			Partial: point.Incomplete || point.Unverified > 0, Latest: i == 0,
		})
	}
	return bars
}
