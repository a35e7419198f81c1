package result

import (
	"encoding/json"
	"time"
)

// Category is the family that a check belongs to.
type Category string

// The families of checks.
const (
	SilentDrift    Category = "silent-drift"
	Stuck          Category = "stuck"
	MisleadingRule Category = "ignore-rule"
	Other          Category = "other"
)

// Finding holds the fields of one resource that share a check, a cause and a writer.
type Finding struct {
	// ID stays the same from run to run while the finding lasts.
	ID       string   `json:"id"`
	Check    string   `json:"check"`
	Category Category `json:"category"`
	Severity Severity `json:"severity"`
	// Application is empty for a finding about argocd-cm.
	Application ApplicationID `json:"application"`
	Cluster     string        `json:"cluster"`
	Team        string        `json:"team"`
	// Resource is nil for a finding about a whole Application or one of its rules.
	Resource *Resource `json:"resource"`
	// ArgoCDSays is Argo CD's verdict on the Application.
	ArgoCDSays string `json:"argocdSays,omitempty"`
	// Summary says what differs and what wrote it.
	Summary string `json:"summary"`
	// Why says why Argo CD hides it or cannot fix it.
	Why string `json:"why"`
	// Cause is a headline that names no Application or resource. Findings of one check with one cause are a group.
	Cause string `json:"cause"`
	// Writer is the field manager behind the live value, where one is known.
	Writer string `json:"writer,omitempty"`
	// SyncWouldFix says whether an ordinary sync would end the finding for good.
	SyncWouldFix bool     `json:"syncWouldFix"`
	Rule         *RuleRef `json:"rule,omitempty"`
	Commit       *Commit  `json:"commit,omitempty"`
	Fix          Fix      `json:"fix"`
	Fields       []Field  `json:"fields"`
	// Places are where in Git the fields, the object or the rule are written.
	Places []Place `json:"places,omitempty"`
	// Owner is set where a parent or an ApplicationSet defines the Application.
	Owner *Owner `json:"owner,omitempty"`
	// Actors are the users whom the audit log names as having made the change.
	Actors []Actor `json:"actors,omitempty"`
	// Doubt says why an audit log was read and names nobody, for all of the finding or a part.
	Doubt *Doubt `json:"doubt,omitempty"`
	// Event is set where the finding is something that happened and is over. It is reported once, and never resolved.
	Event *Event `json:"event,omitempty"`
	Lifecycle
}

// Resource names a Kubernetes object.
type Resource struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid,omitempty"`
}

// Field is the smallest node that differs. A value that is absent is null; a secret one is masked.
type Field struct {
	// Pointer is an RFC 6901 pointer into the live object or, where live lacks the node, into Git's.
	Pointer string `json:"pointer"`
	// Path names list items by their keys, so it holds still when a list is reordered.
	Path        string          `json:"path"`
	Desired     json.RawMessage `json:"desired"`
	Live        json.RawMessage `json:"live"`
	LastApplied json.RawMessage `json:"lastApplied,omitempty"`
	Managers    []Manager       `json:"managers"`
}

// Manager is a managedFields entry. It names a program, not a person, and its time belongs to the whole entry.
type Manager struct {
	Name        string    `json:"name"`
	Operation   string    `json:"operation,omitempty"`
	Subresource string    `json:"subresource,omitempty"`
	Time        time.Time `json:"time,omitzero"`
}

// Commit is the Git commit that a finding goes back to.
type Commit struct {
	RepoURL string    `json:"repoURL"`
	SHA     string    `json:"sha"`
	Subject string    `json:"subject,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// Fix says what to do, with something to paste where there is one.
type Fix struct {
	Text string `json:"text"`
	// Warning says where the obvious fix does harm.
	Warning  string    `json:"warning,omitempty"`
	Snippets []Snippet `json:"snippets,omitempty"`
}

// Snippet is text to paste into a shell or a manifest.
type Snippet struct {
	Title string `json:"title"`
	// Language is "sh" or "yaml".
	Language string `json:"language"`
	Text     string `json:"text"`
	// Place is the file that YAML is to be merged into, where that is known.
	Place *Place `json:"place,omitempty"`
	// Note says what else to know before using it.
	Note string `json:"note,omitempty"`
	// Continues says that it is the next step after the snippet before it, and no alternative.
	Continues bool `json:"continues,omitempty"`
	// Tried says that it was applied to the run's inputs, that the finding then ended, and that nothing worse appeared.
	Tried bool `json:"tried,omitempty"`
	// TriedOnOthers counts the other Applications that it reaches and that were judged too.
	TriedOnOthers int `json:"triedOnOthers,omitempty"`
}
