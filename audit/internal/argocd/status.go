package argocd

import (
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Argo CD's verdicts.
const (
	Synced    = "Synced"
	OutOfSync = "OutOfSync"
	Unknown   = "Unknown"
)

// Status is an Application's status.
type Status struct {
	Sync struct {
		RevisionFields
		Status     string       `json:"status"`
		ComparedTo SourceFields `json:"comparedTo"`
	} `json:"sync"`
	Health              Health       `json:"health"`
	Resources           Resources    `json:"resources"`
	Conditions          []Condition  `json:"conditions"`
	Operation           Operation    `json:"operationState"`
	History             []Deployment `json:"history"`
	ReconciledAt        time.Time    `json:"reconciledAt"`
	ControllerNamespace string       `json:"controllerNamespace"`
	SourceType          string       `json:"sourceType"`
	SourceTypes         []string     `json:"sourceTypes"`
}

// RevisionFields are the two ways in which Argo CD writes revisions.
type RevisionFields struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

// AllRevisions gives the one revision or the many.
func (r RevisionFields) AllRevisions() []string {
	if len(r.Revisions) > 0 || r.Revision == "" {
		return r.Revisions
	}
	return []string{r.Revision}
}

// Health is independent of the verdict. From 3.0 it is rarely recorded for each resource.
type Health struct {
	Status string `json:"status"`
}

// Condition is a warning or an error on an Application.
type Condition struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Deployment is one entry of the history: a full sync that succeeded.
type Deployment struct {
	RevisionFields
	SourceFields
	StartedAt  time.Time `json:"deployStartedAt"`
	DeployedAt time.Time `json:"deployedAt"`
}

// Operation is the latest sync.
type Operation struct {
	Phase      string      `json:"phase"`
	Message    string      `json:"message"`
	StartedAt  time.Time   `json:"startedAt"`
	FinishedAt time.Time   `json:"finishedAt"`
	Request    SyncRequest `json:"operation"`
	Result     struct {
		RevisionFields
		SourceFields
		Resources                []ResourceResult   `json:"resources"`
		ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata"`
	} `json:"syncResult"`
}

// SyncRequest is what an operation was asked to do, and by whom.
type SyncRequest struct {
	InitiatedBy struct {
		Automated bool `json:"automated"`
	} `json:"initiatedBy"`
	Sync struct {
		DryRun           bool     `json:"dryRun"`
		SyncOptions      []string `json:"syncOptions"`
		AutoHealAttempts int      `json:"autoHealAttemptsCount"`
		// Resources is set for a sync of only some.
		Resources []kube.Key `json:"resources"`
	} `json:"sync"`
}

// ResourceResult is what a sync did to one resource.
type ResourceResult struct {
	kube.Key
	Status    string `json:"status"`
	Message   string `json:"message"`
	HookType  string `json:"hookType"`
	HookPhase string `json:"hookPhase"`
}

// Running reports whether the sync has not ended.
func (o Operation) Running() bool { return o.Phase == "Running" || o.Phase == "Terminating" }

// Failed reports whether the sync ended badly.
func (o Operation) Failed() bool { return o.Phase == "Failed" || o.Phase == "Error" }

// Retrying reports whether the sync failed and Argo CD is trying it again.
func (o Operation) Retrying() bool {
	return o.Running() && strings.Contains(o.Message, "Retrying attempt")
}

// ResultFor gives what the sync did to a resource, or the zero value.
func (o Operation) ResultFor(key kube.Key) ResourceResult {
	for _, done := range o.Result.Resources {
		// A cluster-scoped resource is listed under the destination's namespace.
		if key.Namespace == "" {
			done.Namespace = ""
		}
		if done.Key == key {
			return done
		}
	}
	return ResourceResult{}
}

// Verdict is Synced, OutOfSync or Unknown.
func (s *Status) Verdict() string {
	if s.Sync.Status == "" {
		return Unknown
	}
	return s.Sync.Status
}

// Types gives each source's type, as Argo CD detected it.
func (s *Status) Types() []string {
	if len(s.SourceTypes) > 0 || s.SourceType == "" {
		return s.SourceTypes
	}
	return []string{s.SourceType}
}

// Errors gives the messages of the conditions that stop Argo CD from comparing.
func (s *Status) Errors() []string {
	var messages []string
	for _, condition := range s.Conditions {
		if slices.Contains([]string{"ComparisonError", "InvalidSpecError", "UnknownError"}, condition.Type) {
			messages = append(messages, condition.Message)
		}
	}
	return messages
}
