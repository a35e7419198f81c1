package who

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
)

// candidatesListed is how many of the latest candidates are reported.
const candidatesListed = 10

// Attribution says who is behind a finding's fields. What Argo CD's controller wrote names nobody, and is no doubt.
type Attribution struct {
	Actors []result.Actor
	Doubt  *result.Doubt
}

// Attribute finds who gave these fields their live values or, for a whole object, who made or deleted it.
func (h *History) Attribute(differences []diff.Difference) Attribution {
	var attribution Attribution
	managers, finding := diff.Managers(h.live), findingOf(differences)
	for _, d := range differences {
		var a answer
		switch {
		case !d.IsWhole():
			a, _ = h.answer(question{Difference: d, finding: finding, steps: h.current(), managers: managers, endsInGap: h.endsInGap})
		case h.live == nil:
			// It may have been made and deleted once more.
			if a = deleter(h.current()); h.endsInGap {
				a.confidence = result.Likely
			}
		default:
			a = h.creator()
		}
		attribution.add(a, d.Path.String(), h.from)
	}
	return attribution
}

func (h *History) creator() answer {
	steps := h.current()
	switch {
	case len(steps) > 0 && steps[0].Action == auditlog.Create && steps[0].Spans(h.created) && !steps[0].Unsure:
		return answer{setter: steps[0].Event, confidence: result.Certain}
	case h.created.Before(h.from):
		return answer{doubt: result.BeforeLog}
	}
	return answer{doubt: result.NotInLog}
}

// deleter finds who ended a life. At the Metadata level a dry run's deletion looks like a real one, and a finalizer lets
// several deletions succeed.
func deleter(life []step) answer {
	deletions := keep(life, func(s step) bool { return s.Action == auditlog.Delete })
	if len(deletions) == 0 {
		return answer{doubt: result.NotInLog}
	}
	last := deletions[len(deletions)-1]
	// What comes after a real deletion is the work of finalizers.
	outlived := slices.ContainsFunc(life, func(s step) bool {
		return s.Received.After(last.Completed) && (s.AfterGap || s.state != nil && !isTerminating(s))
	})
	switch {
	case outlived:
		return answer{doubt: result.NotInLog}
	case identities(deletions) == 1 && last.Event == life[len(life)-1].Event:
		return answer{setter: last.Event, confidence: result.Certain}
	case identities(deletions) == 1 || last.Event == life[len(life)-1].Event && !last.Unsure && !last.ByKubernetes():
		return answer{setter: last.Event, confidence: result.Likely}
	}
	return answer{doubt: result.SeveralFit, candidates: deletions}
}

func (at *Attribution) add(a answer, path string, logStart time.Time) {
	if a.setter != nil && !a.setter.ByArgoCD() {
		actor := actorOf(a.setter)
		if actor.Confidence = a.confidence; actor.Through != "" {
			actor.Confidence = result.Likely
		}
		var known *result.Actor
		at.Actors, known = withActor(at.Actors, actor)
		if actor.Confidence == result.Likely {
			known.Confidence = result.Likely
		}
		if path != "" && !a.someField {
			known.Paths = append(known.Paths, path)
		}
	}
	if a.doubt == "" {
		return
	}
	if at.Doubt == nil || a.doubt == result.SeveralFit {
		at.Doubt = &result.Doubt{Reason: a.doubt, Text: doubtText(a.doubt, logStart), Candidates: cmp.Or(at.Doubt, &result.Doubt{}).Candidates}
	}
	for _, candidate := range a.candidates[max(len(a.candidates)-candidatesListed, 0):] {
		if candidate.User != "" {
			at.Doubt.Candidates, _ = withActor(at.Doubt.Candidates, actorOf(candidate.Event))
		}
	}
}

// withActor keeps actors in the order of time, with each request once.
func withActor(actors []result.Actor, actor result.Actor) ([]result.Actor, *result.Actor) {
	at, found := slices.BinarySearchFunc(actors, actor, func(a, b result.Actor) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.User, b.User), cmp.Compare(a.AuditID, b.AuditID))
	})
	if !found {
		actors = slices.Insert(actors, at, actor)
	}
	return actors, &actors[at]
}

func actorOf(e *auditlog.Event) result.Actor {
	actor := result.Actor{User: e.User, Time: e.Time(), Client: e.Agent, Impersonated: e.Impersonated, ARN: e.ARN, Session: e.Session, AuditID: e.ID}
	if e.Person != "" {
		actor.User, actor.Through = e.Person, e.User
	}
	return actor
}

func doubtText(reason result.DoubtReason, logStart time.Time) string {
	switch {
	case reason == result.SeveralFit:
		return "More than one request fits, and the audit log cannot tell them apart."
	case logStart.IsZero():
		return "The audit log could not be read."
	case reason == result.BeforeLog:
		return fmt.Sprintf("The audit log starts at %s, and the change may be older.", logStart.Format("2006-01-02 15:04 UTC"))
	}
	return "The audit log does not show this change."
}
