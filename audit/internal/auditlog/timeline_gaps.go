package auditlog

import (
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// usualLag is how far an export may be behind the snapshot and still count as reaching it.
const usualLag = 15 * time.Minute

// overtakenBy is the most events that are taken to be logged ahead of their cause.
const overtakenBy = 50

// placeByGeneration moves a write that has no response, as in a cut entry, before the first response that shows its
// generation. The controller's answer to it is often logged sooner than its own time can tell.
func placeByGeneration(events []*Event) {
	var known *Event
	writes := int64(0)
	for i := range events {
		e := events[i]
		if e.State != nil && known != nil && e.generation-known.generation > writes+e.weight() {
			overlapping := events[i:min(i+overtakenBy, len(events))]
			if late := slices.IndexFunc(overlapping, func(w *Event) bool { return w.version == 0 && w.Action == Write && w.Received.Before(e.Completed) }); late > 0 {
				e = overlapping[late]
				copy(overlapping[1:], overlapping[:late])
				events[i] = e
			}
		}
		if writes += e.weight(); e.State != nil {
			known, writes = e, 0
		}
	}
}

// weight is the most that the event can have added to the object's generation.
func (e *Event) weight() int64 {
	if e.Action == Observe {
		return 0
	}
	return 1
}

// markGaps goes by the log's holes, and by generations that no write accounts for. It reports whether there is a gap
// after the last event.
func (c *ClusterLog) markGaps(events []*Event, live metadata) bool {
	if len(events) == 0 {
		return false
	}
	var known *Event
	writes := int64(0)
	for i, e := range events {
		writes += e.weight()
		e.AfterGap = i > 0 && c.hasGap(events[i-1].Completed, e.Received)
		if e.State == nil {
			continue
		}
		if known != nil && e.Action != Create && (e.uid != known.uid || e.generation-known.generation > writes) {
			e.AfterGap = true
		}
		known, writes = e, 0
	}
	last := events[len(events)-1]
	switch {
	case last.version != 0 && last.version == live.version:
		return false
	case known != nil && known.uid == live.uid && known.generation > 0:
		if unlogged := live.generation - known.generation - writes; unlogged > 0 || writes == 0 {
			return unlogged > 0
		}
	}
	return c.hasGap(last.Completed, c.cluster.Now) || c.cluster.Now.Sub(c.Coverage.To) > usualLag
}

func (c *ClusterLog) hasGap(from, to time.Time) bool {
	return slices.ContainsFunc(c.gaps, func(gap result.Period) bool { return gap.To.After(from) && gap.From.Before(to) })
}
