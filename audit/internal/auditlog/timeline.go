package auditlog

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// Timeline puts an object's events in order, and leaves out those that changed nothing or came after the snapshot.
// operations are those of its Application.
func (c *ClusterLog) Timeline(name Name, operations []Operation) *Timeline {
	events, endsInGap := c.eventsOf(name), false
	if len(events) > 0 {
		live := metadataOf(c.cluster.Live(name))
		events = ordered(events)
		placeByGeneration(events)
		markCreations(events, live, c.Coverage.From)
		events = withoutIdle(until(events, live, c.cluster.Now), live)
		endsInGap = c.markGaps(events, live)
		c.nameDeleters(events, name)
		events = withoutRepeatedStates(events)
		c.namePeople(events, operations)
	}
	return &Timeline{From: c.Coverage.From, To: c.Coverage.To, Events: events, EndsInGap: endsInGap}
}

// eventsOf gives copies, with the deletions of the object's whole collection.
func (c *ClusterLog) eventsOf(name Name) (events []*Event) {
	collection := name
	collection.Name = ""
	for _, part := range c.parts {
		for _, e := range slices.Concat(part.events[name], part.events[collection]) {
			events = append(events, new(*e))
		}
	}
	return events
}

// ordered drops repeats, and sorts by resourceVersion where that is known, as requests overtake each other.
func ordered(events []*Event) []*Event {
	whole := map[string]bool{}
	for _, e := range events {
		whole[e.ID] = whole[e.ID] || !e.damaged && e.ID != ""
	}
	events = slices.DeleteFunc(events, func(e *Event) bool { return e.damaged && whole[e.ID] })
	// A client may choose its request's ID, so that alone does not make a repeat.
	compare := func(a, b *Event) int {
		return cmp.Or(a.Completed.Compare(b.Completed), cmp.Compare(a.ID, b.ID), cmp.Compare(a.User, b.User), cmp.Compare(a.Action, b.Action))
	}
	slices.SortFunc(events, func(a, b *Event) int { return cmp.Or(compare(a, b), cmp.Compare(b.version, a.version)) })
	events = slices.CompactFunc(events, func(a, b *Event) bool { return compare(a, b) == 0 && a.Action != Observe })
	versioned := slices.DeleteFunc(slices.Clone(events), func(e *Event) bool { return e.version == 0 })
	slices.SortStableFunc(versioned, func(a, b *Event) int { return cmp.Compare(a.version, b.version) })
	for i, e := range events {
		if e.version != 0 {
			events[i], versioned = versioned[0], versioned[1:]
		}
	}
	return events
}

// markCreations finds the applies that made the object, which GKE's status does not tell from other patches.
// A log that starts within the second of a creation may start after it.
func markCreations(events []*Event, live metadata, logStart time.Time) {
	for i, e := range events {
		created := cmp.Or(e.created, live.created)
		first := (i == 0 && !logStart.After(created)) || (i > 0 && events[i-1].Action == Delete)
		if e.Action == Write && e.Manager == "" && e.Spans(created) && first {
			e.Action = Create
		}
	}
}

// until cuts the events where they pass the snapshot. now is earlier than the listing of a live cluster.
func until(events []*Event, live metadata, now time.Time) []*Event {
	const listing = time.Hour
	end := slices.IndexFunc(events, func(e *Event) bool {
		if live.uid == "" {
			return e.Received.After(now.Add(listing)) || e.Action == Create && e.Received.After(now)
		}
		newer := live.version != 0 && e.version > live.version
		madeAgain := e.Action == Create && e.Received.Truncate(time.Second).After(live.created)
		return newer || madeAgain
	})
	if end < 0 {
		return events
	}
	return events[:end]
}

// nameDeleters puts the user who deleted the namespace in the place of the controller that then emptied it.
func (c *ClusterLog) nameDeleters(events []*Event, name Name) {
	const emptying = 10 * time.Minute
	for i, e := range events {
		if e.Action != Delete || !e.ByKubernetes() {
			continue
		}
		causes := slices.DeleteFunc(ordered(c.eventsOf(Name{Resource: "namespaces", Name: name.Namespace})), func(cause *Event) bool {
			return cause.Action != Delete || cause.Received.After(e.Completed) || e.Received.Sub(cause.Completed) > emptying
		})
		if len(causes) == 1 && name.Namespace != "" {
			causes[0].AfterGap = e.AfterGap
			events[i] = causes[0]
		}
	}
}

func withoutRepeatedStates(events []*Event) (kept []*Event) {
	for _, e := range events {
		repeats := e.Action == Observe && len(kept) > 0 && !e.AfterGap && bytes.Equal(e.State, kept[len(kept)-1].State)
		if !repeats && (e.Action != Observe || e.State != nil) {
			kept = append(kept, e)
		}
	}
	return kept
}
