package result

// RuleRef names an ignore rule by where it is defined.
type RuleRef struct {
	// ID holds still when rules are reordered.
	ID string `json:"id"`
	// DefinedIn is for people: an Application's spec.ignoreDifferences entry, or a key of argocd-cm.
	DefinedIn string `json:"definedIn"`
}

// IgnoreRule is one ignoreDifferences entry, and what it does today.
type IgnoreRule struct {
	RuleRef
	// Application is empty for a rule in argocd-cm.
	Application           ApplicationID `json:"application"`
	Group                 string        `json:"group"`
	Kind                  string        `json:"kind"`
	Namespace             string        `json:"namespace,omitempty"`
	Name                  string        `json:"name,omitempty"`
	JSONPointers          []string      `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string      `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string      `json:"managedFieldsManagers,omitempty"`
	// Matches counts the resources that it selects.
	Matches int `json:"matches"`
	// Hides lists the differences that Argo CD would show without it.
	Hides []Location `json:"hides"`
}

// Location is one field of one resource, or with no Path the whole resource.
type Location struct {
	Application ApplicationID `json:"application"`
	Resource    Resource      `json:"resource"`
	Path        string        `json:"path,omitempty"`
}

// WhatIf is what a proposed argocd-cm or Application would change.
type WhatIf struct {
	// Proposal names the objects that were laid over the snapshot.
	Proposal []string `json:"proposal"`
	// Hidden are differences that Argo CD shows today and would stop showing.
	Hidden []Location `json:"hidden"`
	// Visible are differences that Argo CD would start to show.
	Visible []Location `json:"visible"`
	// Overwritten are live values that the next sync would set back to Git's, and today would not.
	Overwritten []Location `json:"overwritten"`
	// Deleted are live fields and objects that the next sync would remove, and today would not.
	Deleted []Location `json:"deleted"`
	// Problems are settings in the proposal that Argo CD would refuse, or that would not do what they seem to.
	Problems []string `json:"problems"`
}
