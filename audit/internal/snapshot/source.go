// Package snapshot reads Argo CD's settings and its clusters' objects, from API servers or from files.
// Every object is masked as it is read.
package snapshot

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Options says how a Source reads. Masker is required.
type Options struct {
	Masker *mask.Masker
	Log    *slog.Logger
	// Kubeconfig and Context are as for kubectl. In a pod, the service account is the default.
	Kubeconfig string
	Context    string
	// ArgoCDNamespace is needed only where a cluster has several installations.
	ArgoCDNamespace string
	// ClusterContexts maps a destination's name or server to a kubeconfig context, or to "in-cluster".
	ClusterContexts map[string]string
	// AllowedExecCommands are the commands that a cluster Secret's exec provider may run.
	AllowedExecCommands []string
	// CloudClusters are the servers for which a cluster Secret may ask for our own cloud identity.
	CloudClusters []CloudCluster
}

// Source is a live installation or a set of files. It is safe for concurrent use on different clusters.
type Source interface {
	// ControlPlane reads the Applications and settings. It is called first. Having no Applications is an error.
	ControlPlane(ctx context.Context) (*ControlPlane, *Private, error)
	// Cluster finds a destination and its kinds. One cluster, by server or by name, is always the same *Cluster.
	// One that is unknown or unreachable has its Problem set.
	Cluster(ctx context.Context, destination Destination) *Cluster
	// List reads objects into the cluster. A kind that cannot be read has its Problem set.
	List(ctx context.Context, cluster *Cluster, plan Plan)
	// Applications reads the Applications again, to tell which changed during the run.
	Applications(ctx context.Context) ([]*kube.Object, error)
}

// Snapshot is all that was read.
type Snapshot struct {
	ControlPlane *ControlPlane
	Clusters     []*Cluster
}

// ControlPlane is Argo CD's own configuration.
type ControlPlane struct {
	// Time is when it was read; for a kubectl dump, the newest creation, managedFields or reconciledAt time.
	Time time.Time `json:"time"`
	// Live says that it was read from an API server by this run.
	Live bool `json:"live"`
	// MaskKeyID identifies the key with which the objects were masked: for our own snapshot, the key that made it.
	MaskKeyID string `json:"maskKeyId"`
	Namespace string `json:"namespace"`
	// Applications are those of every namespace, sorted.
	Applications []*kube.Object `json:"applications"`
	// OtherNamespacesUnread says that Applications could be listed only in Argo CD's namespace.
	OtherNamespacesUnread bool           `json:"otherNamespacesUnread,omitempty"`
	Projects              []*kube.Object `json:"projects"`
	// ConfigMaps holds, by name, those that exist of argocd-cm, argocd-cmd-params-cm, argocd-ssh-known-hosts-cm and
	// argocd-tls-certs-cm.
	ConfigMaps map[string]*kube.Object `json:"configMaps"`
	// Controller is the application controller's workload, or nil.
	Controller *kube.Object `json:"controller,omitempty"`
	// Version is Argo CD's, where its API told it.
	Version string `json:"version,omitempty"`
	// FreeFormHidden says that every object's free-form values are masked.
	FreeFormHidden bool `json:"freeFormHidden,omitempty"`
	// ValuesMasked holds the IDs of the Applications in whose objects all values are masked.
	ValuesMasked []string `json:"valuesMasked,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

// Private is what rendering needs unmasked. It stays in memory.
type Private struct {
	// Applications holds the unmasked form of each Application that masking changed.
	Applications map[kube.Key]*kube.Object
	Repositories []RepositorySecret
}

// RepositorySecret holds the decoded values of a repository Secret or, with Template, a repo-creds Secret.
type RepositorySecret struct {
	Template bool
	Data     map[string]string
	// InConfigMap says that argocd-cm lists it, which counts only before Argo CD 3.0.
	InConfigMap bool
}

// Destination is an Application's spec.destination: a server or a name.
type Destination struct {
	Server string `json:"server,omitempty"`
	Name   string `json:"name,omitempty"`
}

// Plan says what to list. What an earlier Plan has read is not read again.
type Plan struct {
	// Full holds the kinds to read whole, each with the API versions wanted. No version means the preferred one.
	Full map[schema.GroupKind][]string
	// Rest also reads the metadata of every other kind, but for short-lived ones such as Pods, ReplicaSets and Events.
	Rest bool
}
