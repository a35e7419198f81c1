package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// An event is kept for longer than the time between two monthly mails, as long as report.json stays small.
const (
	eventsKeptFor  = 35 * 24 * time.Hour
	mostEventsKept = 1000
)

// sortEvents leaves among res's findings just the events that were not reported up to the baseline, and puts the others
// among its past events. So a review against the run that was last mailed brings back those of the days between.
func sortEvents(res, baseline *result.Result) {
	past := map[string]result.Finding{}
	for _, finding := range slices.Concat(baseline.PastEvents, baseline.Findings) {
		if finding.Event != nil {
			past[finding.ID] = finding
		}
	}
	for _, finding := range res.Findings {
		if _, reported := past[finding.ID]; !reported && finding.Event != nil {
			if standing := standingFormOf(&finding, baseline); standing != nil {
				finding.FirstSeen = standing.FirstSeen
				past[finding.ID] = finding
			}
		}
	}
	forgotten := forgottenUpTo(baseline)
	res.Findings = slices.DeleteFunc(res.Findings, func(finding result.Finding) bool {
		_, reported := past[finding.ID]
		return reported || finding.Event != nil && !finding.Event.Time.After(forgotten)
	})
	for _, finding := range res.PastEvents {
		if _, reported := past[finding.ID]; !reported && finding.FirstSeen.After(baseline.Run.Time) {
			res.Findings = append(res.Findings, finding)
		} else if !reported {
			past[finding.ID] = finding
		}
	}
	maps.DeleteFunc(past, func(_ string, finding result.Finding) bool {
		return finding.Event == nil || res.Run.Time.Sub(finding.FirstSeen) > eventsKeptFor
	})
	res.PastEvents = slices.SortedFunc(maps.Values(past), func(a, b result.Finding) int {
		return cmp.Or(b.Event.Time.Compare(a.Event.Time), cmp.Compare(a.ID, b.ID))
	})
	res.PastEvents = res.PastEvents[:min(len(res.PastEvents), mostEventsKept)]
	for i := range res.PastEvents {
		res.PastEvents[i].Lifecycle = result.Lifecycle{FirstSeen: res.PastEvents[i].FirstSeen}
	}
}

// standingFormOf gives the baseline's finding of a change that has been undone since, or nil. That finding is now
// resolved, and to raise the change again would punish its fix.
func standingFormOf(event *result.Finding, baseline *result.Result) *result.Finding {
	if then := baseline.Run.Time; event.Event.Time.After(then) || event.Event.UndoneAt.Before(then) {
		return nil
	}
	for i := range baseline.Findings {
		before := &baseline.Findings[i]
		if before.Event != nil || subjectOf(before) != subjectOf(event) || before.Severity == result.Info {
			continue
		}
		if !slices.ContainsFunc(event.Fields, func(field result.Field) bool { return !touches(before, field.Path) }) {
			return before
		}
	}
	return nil
}

// forgottenUpTo gives the time up to which a run may have reported events that it no longer holds.
func forgottenUpTo(res *result.Result) time.Time {
	var forgotten time.Time
	if len(res.Run.AuditLogs) > 0 {
		forgotten = res.Run.Time.Add(-eventsKeptFor)
	}
	if len(res.PastEvents) >= mostEventsKept {
		if oldest := res.PastEvents[len(res.PastEvents)-1].Event; oldest != nil && oldest.Time.After(forgotten) {
			return oldest.Time
		}
	}
	return forgotten
}
