// Package result holds what an audit found. Its JSON form is report.json.
package result

import "time"

// SchemaVersion is the version of report.json. Fields are added within a version, never removed or changed.
const SchemaVersion = 1

// Result is one audit of one Argo CD installation.
type Result struct {
	SchemaVersion int           `json:"schemaVersion"`
	Run           Run           `json:"run"`
	Applications  []Application `json:"applications"`
	Findings      []Finding     `json:"findings"`
	Gaps          []Gap         `json:"gaps"`
	IgnoreRules   []IgnoreRule  `json:"ignoreRules"`
	Noise         []Noise       `json:"noise"`
	Warnings      []string      `json:"warnings"`
	WhatIf        *WhatIf       `json:"whatIf,omitempty"`
	Upgrade       *Upgrade      `json:"upgrade,omitempty"`
	// Rechecks go from the audit to the review, by the IDs of earlier findings. They are not stored.
	Rechecks map[string]Recheck `json:"-"`
	Review
}

// Run says what was audited, when, and by which logic.
type Run struct {
	// Time is the snapshot's time: the "now" of every age in the result.
	Time time.Time `json:"time"`
	// Started and Finished are wall-clock times of the job.
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Incomplete says why the run stopped early, or is empty.
	Incomplete  string `json:"incomplete,omitempty"`
	ToolVersion string `json:"toolVersion"`
	// Live is false when the cluster was read from files.
	Live      bool      `json:"live"`
	ArgoCD    ArgoCD    `json:"argocd"`
	Clusters  []Cluster `json:"clusters"`
	MaskKeyID string    `json:"maskKeyId"`
	// DisabledChecks were switched off, so their earlier findings are not resolved.
	DisabledChecks []string  `json:"disabledChecks,omitempty"`
	Agreement      Agreement `json:"agreement"`
	// AuditLogs has an entry for each cluster whose audit log was read.
	AuditLogs []AuditLog `json:"auditLogs,omitempty"`
	// Pseudonyms says that people's names from audit logs were replaced.
	Pseudonyms bool `json:"pseudonyms,omitempty"`
}

// ArgoCD identifies the audited installation.
type ArgoCD struct {
	Version        string `json:"version"`
	Namespace      string `json:"namespace"`
	TrackingMethod string `json:"trackingMethod"`
	// URL is the address of its web page, where argocd-cm gives one.
	URL string `json:"url,omitempty"`
	// Exclusions and Inclusions are argocd-cm's resource.exclusions and resource.inclusions, as written.
	Exclusions string `json:"exclusions,omitempty"`
	Inclusions string `json:"inclusions,omitempty"`
}

// Cluster is one destination, and what was read from it.
type Cluster struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	// UID is that of the kube-system namespace.
	UID         string `json:"uid,omitempty"`
	KubeVersion string `json:"kubeVersion,omitempty"`
	// ReadBy is the identity that read it, as far as the credentials tell.
	ReadBy  string        `json:"readBy,omitempty"`
	Problem string        `json:"problem,omitempty"`
	Kinds   []KindListing `json:"kinds,omitempty"`
}

// KindListing records one list of one kind.
type KindListing struct {
	Group           string `json:"group"`
	Kind            string `json:"kind"`
	Count           int    `json:"count"`
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// Agreement counts the resources for which Argo CD had a fresh verdict, and those where our model of it gave the same.
type Agreement struct {
	Compared int `json:"compared"`
	Agreed   int `json:"agreed"`
}

// Noise counts the differences that were set aside for one reason.
type Noise struct {
	Reason      string `json:"reason"`
	Description string `json:"description"`
	Count       int    `json:"count"`
	// Examples holds a few of them, each as "Kind namespace/name: path".
	Examples []string `json:"examples"`
}
