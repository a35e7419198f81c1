package history

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// The trend keeps the latest runs, and before them the last of each day, so that an hourly job still sees eight weeks.
const (
	latestRuns = 12
	trendSpan  = 91 * 24 * time.Hour
)

// Record ends the trend with this run, and thins out the earlier ones.
func Record(res *result.Result) {
	past := slices.DeleteFunc(slices.Clone(res.Trend), func(point result.TrendPoint) bool { return !point.Time.Before(res.Run.Time) })
	slices.SortStableFunc(past, func(a, b result.TrendPoint) int { return b.Time.Compare(a.Time) })
	trend := []result.TrendPoint{pointOf(res)}
	for _, point := range past {
		later := trend[len(trend)-1].Time
		isLastOfDay := present.Date(point.Time) != present.Date(later) && res.Run.Time.Sub(point.Time) <= trendSpan
		if !point.Time.Equal(later) && (len(trend) < latestRuns || isLastOfDay) {
			trend = append(trend, point)
		}
	}
	slices.Reverse(trend)
	res.Trend = trend
}

// ForTeams gives the trend of these teams alone.
func ForTeams(trend []result.TrendPoint, teams []string) []result.TrendPoint {
	narrowed := make([]result.TrendPoint, len(trend))
	for i, point := range trend {
		narrowed[i] = result.TrendPoint{Time: point.Time, Incomplete: point.Incomplete, Teams: map[string]result.Tally{}}
		for _, team := range teams {
			if tally, known := point.Teams[team]; known {
				credit(&narrowed[i], team, tally)
			}
		}
	}
	return narrowed
}

func pointOf(res *result.Result) result.TrendPoint {
	point := result.TrendPoint{Time: res.Run.Time, Incomplete: res.Run.Incomplete != "", Teams: map[string]result.Tally{}}
	for _, application := range res.Applications {
		tally := result.Tally{Discovered: 1}
		if application.Coverage == result.Audited {
			tally.Audited = 1
		}
		credit(&point, application.Team, tally)
	}
	for _, finding := range res.Findings {
		if !finding.Waived() {
			var tally result.Tally
			tally.Open.Add(finding.Severity, 1)
			credit(&point, finding.Team, tally)
		}
	}
	for _, finding := range res.Unverified {
		if !finding.Waived() && finding.Severity != result.Info {
			credit(&point, finding.Team, result.Tally{Unverified: 1})
		}
	}
	return point
}

func credit(point *result.TrendPoint, team string, tally result.Tally) {
	point.Tally, point.Teams[team] = sum(point.Tally, tally), sum(point.Teams[team], tally)
}

func sum(a, b result.Tally) result.Tally {
	for _, severity := range result.Severities() {
		a.Open.Add(severity, b.Open.Of(severity))
	}
	a.Unverified += b.Unverified
	a.Discovered += b.Discovered
	a.Audited += b.Audited
	return a
}
