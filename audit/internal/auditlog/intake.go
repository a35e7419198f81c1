package auditlog

import (
	"crypto/sha256"
	"encoding/json"
	"strings"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxText bounds what a client may choose freely, such as its user agent.
const maxText = 256

// intake makes masked events of requests. Nothing that it is given unmasked outlives the call.
type intake struct {
	mask       func(Name, kube.Content)
	pseudonyms pseudonyms
	// states holds each distinct state once, by the hash of its unmasked form: most writes change only the status.
	states sync.Map
}

// actionOf gives "" for a subresource that leaves the object alone, such as a token or an exec.
func actionOf(entry *export.Entry, request export.Request) Action {
	switch subresource := entry.Object.Subresource; {
	case subresource == "status":
		return Observe
	case subresource == "scale":
		return Scale
	case subresource != "" && subresource != "ephemeralcontainers" && subresource != "resize":
		return ""
	case entry.Verb == export.Delete || entry.Verb == export.DeleteCollection:
		return Delete
	case request.Outcome == export.Created:
		return Create
	case isReconciliation(entry, request):
		return Observe
	}
	return Write
}

// isReconciliation reports whether Argo CD wrote an Application's status, which has no subresource.
func isReconciliation(entry *export.Entry, request export.Request) bool {
	isApplication := entry.Object.Group == "argoproj.io" && entry.Object.Resource == "applications"
	return isApplication && strings.HasPrefix(request.Agent, "argocd-application-controller") && request.Manager != "argocd-controller"
}

// event gives nil for a request that changed nothing and shows nothing.
func (in *intake) event(entry *export.Entry, request export.Request, name Name, kind string) *Event {
	e := &Event{Action: actionOf(entry, request), Received: request.Received, Completed: request.Completed, damaged: entry.Damage != ""}
	if e.Action == "" || request.DryRun || request.Outcome == export.Refused {
		return nil
	}
	e.Unsure = request.Outcome == export.Unknown || request.User == ""
	if !e.Unsure && e.Action != Delete && !in.readResponse(e, request.Response, name, kind) {
		return nil
	}
	if e.Action == Observe {
		if e.State == nil {
			return nil
		}
		return e
	}
	e.ID, e.Agent, e.Manager = tidy(request.ID), tidy(mask.Text(request.Agent)), tidy(mask.Text(request.Manager))
	e.Identity = Identity{User: in.name(request.User), ARN: in.name(request.ARN), Session: in.name(request.Session)}
	e.Impersonated = in.name(request.Impersonated)
	if entry.Verb == export.Patch && e.Action == Write {
		e.Mentions = mentionsOf(request.Body)
	}
	return e
}

func (in *intake) name(name string) string { return in.pseudonyms.of(tidy(name)) }

func tidy(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }

// readResponse reports false for an object that was never stored, which is how a dry run's creation shows where the
// export does not mark it.
func (in *intake) readResponse(e *Event, response []byte, name Name, kind string) bool {
	body, err := splitBody(response)
	switch {
	case err != nil || body.uid == "":
	case body.kind == "Scale" && e.Action == Scale:
		var scale struct{ Spec struct{ Replicas float64 } }
		if json.Unmarshal(response, &scale) == nil {
			e.Replicas, e.uid, e.version, e.created = new(int64(scale.Spec.Replicas)), body.uid, body.version, body.created
		}
	case body.kind != kind:
	case body.version == 0 && e.Action == Create:
		return false
	default:
		if e.State = in.state(name, body.rest); e.State != nil {
			e.metadata = body.metadata
		}
		if e.State != nil && e.Action != Observe {
			e.Stamps = in.stamps(e, name, body.managedFields)
		}
	}
	return true
}

func (in *intake) state(name Name, unmasked []byte) json.RawMessage {
	hash := sha256.Sum256(unmasked)
	if known, found := in.states.Load(hash); found {
		state, _ := known.(json.RawMessage)
		return state
	}
	content, err := kube.Decode(unmasked)
	if err != nil {
		return nil
	}
	in.mask(name, content)
	state, _ := json.Marshal(content) // It came from JSON.
	in.states.Store(hash, json.RawMessage(state))
	return state
}
