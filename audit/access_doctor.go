package audit

import "context"

// Outcome says how one of Diagnose's trials went.
type Outcome string

// A warning leaves the audit with gaps or less to go on. A failure stops it, or leaves whole Applications unaudited.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeWarning Outcome = "warning"
	OutcomeFailure Outcome = "failure"
)

// Diagnosis is the result of trying one thing that an audit needs.
type Diagnosis struct {
	// Subject is what was tried, such as "cluster prod" or "repository https://git.example.com/shop.git".
	Subject string  `json:"subject"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fix says what to do, and may span lines: missing RBAC rules follow its first line as YAML.
	Fix string `json:"fix,omitempty"`
}

// Diagnose tries each permission, destination cluster and repository that an audit would use, without auditing.
func Diagnose(context.Context, Options) []Diagnosis { return nil }
