package result

import "time"

// Waiver accepts findings for a time. Each selector that is set narrows it; in all but ID, "*" matches any text.
type Waiver struct {
	// ID is a finding's.
	ID          string          `json:"id,omitempty"`
	Check       string          `json:"check,omitempty"`
	Application string          `json:"application,omitempty"`
	Cluster     string          `json:"cluster,omitempty"`
	Resource    ResourcePattern `json:"resource,omitzero"`
	// Fields are globs of the paths that it covers. With none, it covers only findings that have no fields.
	Fields []string `json:"fields,omitempty"`
	// Values are digests of live values, from the report's draft. With any, it covers a field only at one of these values.
	Values []string `json:"values,omitempty"`
	// Severity is the highest that it covers.
	Severity Severity `json:"severity"`
	Reason   string   `json:"reason"`
	Approver string   `json:"approver"`
	Ticket   string   `json:"ticket,omitempty"`
	// Expires is the last second in which it holds.
	Expires time.Time `json:"expires"`
}

// ResourcePattern selects resources by globs. One that is empty matches anything.
type ResourcePattern struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// WaiverState says what a waiver does in a run.
type WaiverState string

// A waiver that is in date is active if it waives a finding, even an unverified one. If not, it is outgrown if it
// covers only a part of an open finding, and else unused.
const (
	WaiverActive   WaiverState = "active"
	WaiverUnused   WaiverState = "unused"
	WaiverExpired  WaiverState = "expired"
	WaiverOutgrown WaiverState = "outgrown"
)

// WaiverUse is a waiver and what it did in a run.
type WaiverUse struct {
	// Key is a digest of the waiver, by which findings refer to it.
	Key string `json:"key"`
	Waiver
	State WaiverState `json:"state"`
	// Findings holds the IDs of the findings that it waives or, once expired or outgrown, of those that it leaves open.
	Findings []string `json:"findings"`
}
