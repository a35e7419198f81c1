// Package auditlog turns API servers' audit logs into a masked timeline for each object that is asked for, and says
// what period the logs cover. Package export reads the files for it, and package who judges the timelines.
package auditlog

import (
	"encoding/json"
	"strings"
	"time"
)

// Timeline is what the log has of one object, oldest first. It is archived, so its JSON names are a stored format.
type Timeline struct {
	// From and To are where the log starts and ends.
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Events []*Event  `json:"events,omitempty"`
	// EndsInGap says that the log may lack writes between the last event and the snapshot.
	EndsInGap bool `json:"endsInGap,omitempty"`
}

// Action says what a request did to an object.
type Action string

// Observe is a write to the status, which is kept for what its response shows of the rest.
const (
	Create  Action = "create"
	Write   Action = "write"
	Scale   Action = "scale"
	Delete  Action = "delete"
	Observe Action = "observe"
)

// Event is one request that changed an object, or may have.
type Event struct {
	ID     string `json:"id,omitempty"`
	Action Action `json:"action"`
	// The write happened between Received and Completed.
	Received  time.Time `json:"received"`
	Completed time.Time `json:"completed"`
	Identity
	Impersonated string `json:"impersonated,omitempty"`
	Agent        string `json:"agent,omitempty"`
	// Manager is the field manager's name, or "" where the export does not tell.
	Manager string `json:"manager,omitempty"`
	// Unsure says that its outcome or its user is unknown. It names nobody, and keeps others from being named.
	Unsure bool `json:"unsure,omitempty"`
	// AfterGap says that the log may lack writes between the event before and this one.
	AfterGap bool `json:"afterGap,omitempty"`

	// State is the object as the response had it: masked, and without its status and managedFields.
	State json.RawMessage `json:"state,omitempty"`
	// Stamps are the response's managedFields entries that this write may have made. It is nil where there were none
	// to choose from.
	Stamps json.RawMessage `json:"stamps,omitempty"`
	// Replicas is what a response from the scale subresource had.
	Replicas *int64 `json:"replicas,omitempty"`
	// Mentions are the names of the fields in a patch, sorted, or nil where it may have touched any.
	Mentions []string `json:"mentions,omitempty"`

	// What follows serves to put a timeline in order, and is not stored.
	metadata
	damaged bool
}

// metadata is what tells one stored version of an object from another.
type metadata struct {
	apiVersion, uid string
	version         uint64
	generation      int64
	created         time.Time
}

// Identity is what tells one user from another.
type Identity struct {
	User    string `json:"user,omitempty"`
	ARN     string `json:"arn,omitempty"`
	Session string `json:"session,omitempty"`
	// Person is who started the Application's operation, where User is Argo CD's server.
	Person string `json:"person,omitempty"`
}

// Time is when it happened, as near as the log tells.
func (e *Event) Time() time.Time {
	return e.Received.Add(e.Completed.Sub(e.Received) / 2).Truncate(time.Millisecond)
}

// Spans reports whether the server may have stamped this write with a time, which it cuts down to the second.
func (e *Event) Spans(stamp time.Time) bool {
	return !stamp.Before(e.Received.Truncate(time.Second)) && !stamp.After(e.Completed)
}

// Program is the first word of the user agent.
func (e *Event) Program() string {
	program, _, _ := strings.Cut(e.Agent, "/")
	return program
}
