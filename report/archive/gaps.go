package archive

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	// clockSlack lets a run start a little before its time, by the clock of another machine.
	clockSlack = 30 * time.Second
	// retryWithin is how close two runs must be for the second to say nothing about the schedule.
	retryWithin = 10 * time.Minute
	// maxCounted stops the count for a schedule of seconds that was left for years.
	maxCounted = 100_000
)

// Gap is a stretch of time in which an audit was due and none succeeded.
type Gap struct {
	// After and Before are the numbers of the runs around it. Before is zero for a gap that still lasts.
	After  int `json:"after"`
	Before int `json:"before,omitempty"`
	// From and To are the times at which those runs started, or for To the present.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Missed counts the audits that were due, and Failed the runs in the gap that recorded a failure.
	Missed int `json:"missed"`
	Failed int `json:"failed"`
	// Inferred is set where the manifests name no schedule, and the usual time between runs stood in for it.
	Inferred bool `json:"inferred"`
}

// String gives the gap as one line.
func (g Gap) String() string {
	missed, from := present.Count(g.Missed, "audit"), present.Moment(g.From)
	text := fmt.Sprintf("%s missed between run %d (%s) and run %d (%s)", missed, g.After, from, g.Before, present.Moment(g.To))
	if g.Before == 0 {
		text = fmt.Sprintf("%s missed since run %d (%s)", missed, g.After, from)
	}
	if g.Failed > 0 {
		text += "; " + present.Count(g.Failed, "failed run") + " in that time"
	}
	if g.Inferred {
		text += "; judged by the usual time between runs"
	}
	return text
}

func gapsIn(runs []*Run, now time.Time) []Gap {
	manifests := make([]Manifest, 0, len(runs)+1)
	for _, run := range runs {
		manifests = append(manifests, run.Manifest)
	}
	slices.SortStableFunc(manifests, func(a, b Manifest) int { return a.Started.Compare(b.Started) })
	usual := usualInterval(manifests)
	// The present stands in for a run, so that the audit that is due now is not yet missed.
	manifests = append(manifests, Manifest{Started: now.UTC(), Audit: &Audit{}})

	gaps := []Gap{}
	last, failed := manifests[0], 0
	for _, next := range manifests[1:] {
		if next.Audit == nil {
			failed++
			continue
		}
		gap := Gap{After: last.Number, Before: next.Number, From: last.Started, To: next.Started, Failed: failed}
		if gap.Missed, gap.Inferred = missedBetween(last, next, usual); gap.Missed > 0 {
			gaps = append(gaps, gap)
		}
		last, failed = next, 0
	}
	return gaps
}

// missedBetween counts the audits due between two runs. Where the schedule changed, the more lenient one counts.
func missedBetween(a, b Manifest, usual time.Duration) (missed int, inferred bool) {
	var counts []int
	for _, recorded := range slices.Compact([]Schedule{a.Schedule, b.Schedule}) {
		if schedule, err := cronspec.Parse(recorded.Cron, recorded.TimeZone); err == nil {
			// The last of these times is b's own.
			counts = append(counts, timesDue(schedule, a.Started.Add(clockSlack), b.Started.Add(clockSlack))-1)
		}
	}
	switch {
	case len(counts) > 0:
		return slices.Min(counts), false
	case usual == 0:
		return 0, true
	case b.Number == 0:
		return int(b.Started.Sub(a.Started)/usual) - 1, true
	default:
		return int(b.Started.Sub(a.Started).Round(usual)/usual) - 1, true
	}
}

func timesDue(schedule *cronspec.Schedule, after, until time.Time) int {
	count := 0
	for t := schedule.Next(after); !t.IsZero() && !t.After(until) && count <= maxCounted; t = schedule.Next(t) {
		count++
	}
	return count
}

// usualInterval is the median time between runs, or zero where they are too few to tell.
func usualInterval(manifests []Manifest) time.Duration {
	var intervals []time.Duration
	for i := 1; i < len(manifests); i++ {
		if interval := manifests[i].Started.Sub(manifests[i-1].Started); interval > retryWithin {
			intervals = append(intervals, interval)
		}
	}
	if len(intervals) < 3 {
		return 0
	}
	slices.Sort(intervals)
	return intervals[len(intervals)/2]
}
