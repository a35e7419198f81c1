// Package who judges an object's timeline: who gave a field its value, and which changes came and went. It would
// rather name nobody than the wrong user. It does no I/O and reads no clock.
package who

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// History is one object's timeline, decoded.
type History struct {
	// from and to are where the log starts and ends.
	from, to  time.Time
	endsInGap bool
	// live is nil where the object is absent.
	live    kube.Content
	created time.Time
	// lives holds the steps of each object that has had the name. Where there is a live one, the last is its.
	lives [][]step
}

// step is an event with its state.
type step struct {
	*auditlog.Event
	// state is nil where the log has no body.
	state kube.Content
	// stamps are the managedFields entries that the write may have made, where stamped says that the body had any.
	stamps  []diff.Manager
	stamped bool
}

// NewHistory decodes a timeline. live is nil where the object is absent.
func NewHistory(timeline *auditlog.Timeline, live kube.Content) *History {
	h := &History{from: timeline.From, to: timeline.To, endsInGap: timeline.EndsInGap, live: live, lives: [][]step{nil}}
	h.created, _ = time.Parse(time.RFC3339, kube.String(live, "metadata", "creationTimestamp"))
	older := func(e *auditlog.Event) bool { return e.Completed.Before(h.created) }
	for i, e := range timeline.Events {
		// The log may lack the live object's creation.
		if i > 0 && (e.Action == auditlog.Create || older(timeline.Events[i-1]) && !older(e)) {
			h.lives = append(h.lives, nil)
		}
		h.lives[len(h.lives)-1] = append(h.current(), stepOf(e))
	}
	if last := h.current(); len(last) > 0 && older(last[len(last)-1].Event) {
		h.lives = append(h.lives, nil)
	}
	return h
}

func (h *History) current() []step { return h.lives[len(h.lives)-1] }

func stepOf(e *auditlog.Event) step {
	s := step{Event: e}
	// What does not decode is as good as absent.
	s.state, _ = kube.Decode(e.State)
	var entries []any
	if s.stamped = json.Unmarshal(e.Stamps, &entries) == nil; s.stamped {
		s.stamps = diff.Managers(kube.Content{"metadata": kube.Content{"managedFields": entries}})
	}
	return s
}

func isReplicas(d diff.Difference) bool { return len(d.Path) == 3 && d.Path.Under("spec", "replicas") }

// replicasOnly is all that a write to the scale subresource shows of an object.
func replicasOnly(replicas any) kube.Content {
	return kube.Content{"spec": kube.Content{"replicas": replicas}}
}

// stateFor gives what the step shows of the part of the object that has the field, or nil.
func (s step) stateFor(d diff.Difference) kube.Content {
	if s.Replicas != nil && isReplicas(d) {
		return replicasOnly(*s.Replicas)
	}
	if s.state == nil {
		return nil
	}
	// A stored snapshot may be masked with another key than the log.
	then, _ := json.Marshal(d.ValueIn(s.state))
	now, _ := json.Marshal(d.Live())
	if !mask.Comparable(string(then), string(now)) {
		return nil
	}
	return s.state
}

// mayHaveSet reports whether the request is of a sort that could have given the field its value.
func (s step) mayHaveSet(d diff.Difference) bool {
	switch {
	case s.Action == auditlog.Observe || s.Action == auditlog.Delete:
		return false
	case s.Action == auditlog.Scale:
		// A custom resource may keep its count under another name.
		_, isCount := d.Live().(int64)
		return isReplicas(d) || isCount && kube.Get(d.Path[0].Live, "spec", "replicas") == nil
	case s.Mentions == nil || d.Live() == nil:
		return true
	}
	field := d.Path
	for field.Last().IsItem {
		field = field.Parent()
	}
	_, mentioned := slices.BinarySearch(s.Mentions, field.Last().Name)
	// The server keeps the old name of this field in step with the new.
	return mentioned || field.Last().Name == "serviceAccount"
}

// identities counts the users behind some steps. A step that is unsure counts as one more.
func identities(steps []step) int {
	seen, unsure := map[auditlog.Identity]bool{}, 0
	for _, s := range steps {
		if seen[s.Identity] = true; s.Unsure {
			unsure = 1
		}
	}
	return len(seen) + unsure
}

func keep(steps []step, wanted func(step) bool) (kept []step) {
	for _, s := range steps {
		if wanted(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

func isTerminating(s step) bool { return kube.Get(s.state, "metadata", "deletionTimestamp") != nil }
