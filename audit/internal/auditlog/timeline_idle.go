package auditlog

import (
	"bytes"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
)

// withoutIdle drops the writes that left the resourceVersion as it was: those that changed nothing, and dry runs that
// the export does not mark.
func withoutIdle(events []*Event, live metadata) (kept []*Event) {
	var last *Event
	for _, e := range events {
		if live.apiVersion != "" && e.State != nil && e.apiVersion != live.apiVersion {
			// Another version has other fields.
			e.State, e.Stamps = nil, nil
		}
		switch {
		case e.version == 0:
		case last == nil || e.version != last.version:
			last = e
		case e.Action == Observe || e.Identity == last.Identity || !e.Received.Before(last.Completed) || !sameState(e, last):
			continue
		default:
			// Two users sent the same change at once, and either may have been first.
			e.State, e.Stamps, e.Replicas, e.generation = nil, nil, nil, 0
			kept = slices.Insert(kept, slices.Index(kept, last), e)
			continue
		}
		kept = append(kept, e)
	}
	return withoutUnstored(kept, live)
}

// withoutUnstored drops an unmarked dry run that nothing in the log comes before. It shows a generation that the object
// had not reached yet.
func withoutUnstored(events []*Event, live metadata) []*Event {
	first := slices.IndexFunc(events, func(e *Event) bool { return e.State != nil })
	if first < 0 || events[first].Manager != "" || events[first].Action != Write {
		return events
	}
	e, next := events[first], &Event{metadata: live, Action: Observe}
	if later := slices.IndexFunc(events[first+1:], func(e *Event) bool { return e.State != nil }); later >= 0 {
		next = events[first+1+later]
	}
	ahead := e.generation > next.generation || e.generation == next.generation && next.State != nil && !sameSpec(e, next)
	if e.uid == next.uid && e.generation > 0 && ahead {
		return withoutUnstored(slices.Delete(events, first, first+1), live)
	}
	return events
}

func sameState(a, b *Event) bool {
	sameReplicas := a.Replicas == nil || b.Replicas == nil || *a.Replicas == *b.Replicas
	return sameReplicas && bytes.Equal(a.State, b.State)
}

func sameSpec(a, b *Event) bool {
	spec := func(e *Event) (spec []byte) {
		_ = export.Members(e.State, func(name, value []byte) { // A state is an object.
			if string(name) == "spec" {
				spec = value
			}
		})
		return spec
	}
	return bytes.Equal(spec(a), spec(b))
}
