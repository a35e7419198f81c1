package audit

import (
	"io"
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
)

// Options says what to audit and how. The zero value audits the cluster of the current kubeconfig context.
type Options struct {
	Access Access
	// Git's credentials, host keys and certificates come before Argo CD's own, which are added where they can be read.
	// Its WorkerCommand also runs the jq expressions of ignore rules, which can otherwise be stopped only between steps.
	Git gitsource.Options
	// NoGit audits against last-applied and field ownership alone. Every Application is then partial.
	NoGit bool
	// ArgoCDVersion overrides the version in the controller's image.
	ArgoCDVersion string
	// KubeVersion is given to Helm where the snapshot does not say.
	KubeVersion string
	// MaskKey keys the hashes that stand in for secret values. Without it a random key is drawn.
	MaskKey []byte
	// HideValues also masks ConfigMap data, variables, arguments, annotations, Helm values and texts of several lines.
	HideValues bool
	// ShowPluginValues names the plugins that inject no secret. All values of any other plugin's Applications are
	// masked. The empty name stands for the plugins that an Application does not name.
	ShowPluginValues []string
	// AuditLogs name the users behind findings, and show the changes that came and went.
	AuditLogs AuditLogs
	Policy    Policy
	Shard     Shard
	// JudgeTimeout is how long one Application may take to judge, before it is failed. Zero means 30 seconds.
	JudgeTimeout time.Duration
	// WhatIf is a file with a proposed argocd-cm or Applications, to try on the snapshot.
	WhatIf string
	// UpgradeTo is a release of Argo CD to preview, such as "3.6.7", or "3.6" for the newest of that line.
	UpgradeTo string
	// ToolVersion is recorded in the result.
	ToolVersion string
	Log         *slog.Logger
	// Progress, where set, is told of each step of each stage. Calls do not overlap.
	Progress func(stage string, done, total int)
}

// Access says where the clusters' objects come from.
type Access struct {
	// Snapshots are files, folders or "-" for Stdin, read instead of a cluster.
	Snapshots []string
	Stdin     io.Reader
	// Kubeconfig and Context are as for kubectl. In a pod, the service account is the default.
	Kubeconfig string
	Context    string
	// ArgoCDNamespace is needed only where a cluster has several installations.
	ArgoCDNamespace string
	// ClusterContexts maps a destination's name or server to a kubeconfig context, used instead of Argo CD's Secret.
	ClusterContexts map[string]string
	// AllowedExecCommands are the commands that a cluster Secret's exec provider may run.
	AllowedExecCommands []string
	// CloudClusters are those to which our own cloud identity's token may be sent at a cluster Secret's word.
	CloudClusters []CloudCluster
	ArgoCDAPI     ArgoCDAPI
}

// Shard is one part of a fleet: the Applications whose ID hashes to Index, of Count. The zero value is all of it.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Policy is the user's say in judging. Its JSON names are keys of the config file.
type Policy struct {
	// Select limits the audit. What it leaves out is listed as excluded.
	Select Selector `json:"select,omitzero"`
	// TeamLabel is the Application label that names its team: "team" by default, and the project where it is absent.
	TeamLabel string `json:"teamLabel,omitempty"`
	// Checks adjusts checks by their ID.
	Checks map[string]CheckPolicy `json:"checks,omitempty"`
	// Managers and SensitivePaths come before the built-in tables.
	Managers       []ManagerPolicy `json:"managers,omitempty"`
	SensitivePaths []SensitivePath `json:"sensitivePaths,omitempty"`
}

// Selector picks Applications. Each list holds globs; an empty one picks all.
type Selector struct {
	Applications []string `json:"applications,omitempty"`
	Projects     []string `json:"projects,omitempty"`
	// Namespaces are destination namespaces.
	Namespaces []string `json:"namespaces,omitempty"`
	// Clusters are names or servers.
	Clusters []string `json:"clusters,omitempty"`
	// Labels is a Kubernetes label selector.
	Labels string `json:"labels,omitempty"`
}

// CheckPolicy switches a check off or fixes its severity.
type CheckPolicy struct {
	Disabled bool            `json:"disabled,omitempty"`
	Severity result.Severity `json:"severity,omitempty"`
}

// ManagerPolicy sorts a field manager.
type ManagerPolicy struct {
	// Name is a glob.
	Name string `json:"name"`
	// Class is person, kubernetes, cloud, operator or deployer.
	Class string `json:"class"`
	// Paths are globs of the field paths that it is this manager's job to write.
	Paths []string `json:"paths,omitempty"`
}

// SensitivePath sets the severity of a change made outside Git.
type SensitivePath struct {
	// Kind is a glob of "Kind" or "group/Kind"; empty means any.
	Kind string `json:"kind,omitempty"`
	// Path is a glob of a field's path. It covers all below it.
	Path     string          `json:"path"`
	Severity result.Severity `json:"severity"`
}
