package result

import "time"

// Actor is a user's request, as the API server's audit log records it.
type Actor struct {
	// User is who authenticated.
	User string    `json:"user"`
	Time time.Time `json:"time"`
	// Confidence is empty on a candidate.
	Confidence Confidence `json:"confidence,omitempty"`
	// Client is the user agent, which the client chooses.
	Client string `json:"client,omitempty"`
	// Impersonated is the user whom they acted as.
	Impersonated string `json:"impersonated,omitempty"`
	// ARN and Session are EKS's identity behind a shared role. The caller can choose the session's name.
	ARN     string `json:"arn,omitempty"`
	Session string `json:"session,omitempty"`
	// Through is the account of Argo CD's server, where User is taken from the Application's operation.
	Through string `json:"through,omitempty"`
	// AuditID finds the request in the log.
	AuditID string `json:"auditID,omitempty"`
	// Paths are the finding's fields that the request is known to have set.
	Paths []string `json:"paths,omitempty"`
	// Carried says that an earlier run found it, in a part of the log that this run did not have.
	Carried bool `json:"carried,omitempty"`
}

// Confidence says how sure it is that an actor made a change.
type Confidence string

// Certain means that the log shows the change itself. Likely means that the request is the only one that fits.
const (
	Certain Confidence = "certain"
	Likely  Confidence = "likely"
)

// Doubt says why nobody is named.
type Doubt struct {
	Reason DoubtReason `json:"reason"`
	Text   string      `json:"text"`
	// Candidates are requests that fit, of which the log proves none.
	Candidates []Actor `json:"candidates,omitempty"`
}

// DoubtReason is the kind of a Doubt.
type DoubtReason string

// The reasons for naming nobody.
const (
	SeveralFit DoubtReason = "several-fit"
	BeforeLog  DoubtReason = "before-log"
	NotInLog   DoubtReason = "not-in-log"
)

// Event is a change that was made and undone.
type Event struct {
	Time     time.Time `json:"time"`
	UndoneAt time.Time `json:"undoneAt"`
	UndoneBy Undoer    `json:"undoneBy"`
	// UndoneByUser is set where it was not Argo CD's controller, and the log tells.
	UndoneByUser string `json:"undoneByUser,omitempty"`
}

// Undoer is what undid a change.
type Undoer string

// Argo CD's sync is UndoneBySelfHeal where the Application's status shows that it was one.
const (
	UndoneBySelfHeal   Undoer = "self-heal"
	UndoneBySync       Undoer = "sync"
	UndoneByHand       Undoer = "hand"
	UndoneByController Undoer = "controller"
	UndoneByUnknown    Undoer = "unknown"
)

// AuditLog says how much of one cluster's history its audit log covers.
type AuditLog struct {
	Cluster string   `json:"cluster"`
	Sources []string `json:"sources"`
	// From and To are the times of the first and last entries, and absent where nothing could be read.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Holes are silences far longer than is usual in this log.
	Holes []Period `json:"holes,omitempty"`
	// Entries counts what was read, repeats included. Unreadable counts what was cut or damaged.
	Entries    int `json:"entries"`
	Unreadable int `json:"unreadable"`
	// OtherFiles counts the files in a folder or bucket that hold no audit event.
	OtherFiles int `json:"otherFiles,omitempty"`
}

// Period is the time between two moments.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}
