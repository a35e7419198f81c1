package snapshot

import (
	"iter"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Cluster is one destination and its objects. Once listed, it is safe for concurrent reads.
type Cluster struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	// UID is that of the kube-system namespace.
	UID         string `json:"uid,omitempty"`
	KubeVersion string `json:"kubeVersion,omitempty"`
	ReadBy      string `json:"readBy,omitempty"`
	// Problem says why the cluster could not be read at all.
	Problem string `json:"problem,omitempty"`
	// SkipReconcile says that its cluster Secret tells Argo CD to leave it alone.
	SkipReconcile bool `json:"skipReconcile,omitempty"`
	// NoManagedFields says that the dump was made without --show-managed-fields.
	NoManagedFields bool `json:"noManagedFields,omitempty"`
}

// Kind is what is known of one kind in one cluster.
type Kind struct {
	schema.GroupKind
	// Versions are those served, the preferred one first.
	Versions   []string
	Resource   string
	Namespaced bool
	// MetadataOnly says that its objects were read without their contents.
	MetadataOnly bool
	// Problem says why listing it failed: forbidden, a broken aggregated API.
	Problem         string
	Count           int
	ResourceVersion string
}

// Presence is what is known of an object that was not found.
type Presence int

const (
	// Unknown means that it could not be read, and may exist.
	Unknown Presence = iota
	// Absent means that its kind was read and it is not there.
	Absent
	// NotServed means that the cluster is known to have no such kind.
	NotServed
)

// Kind describes a kind, or gives nil for one that the cluster is not known to serve.
// For a kubectl dump the built-in kinds and those of its CRDs are known.
func (c *Cluster) Kind(schema.GroupKind) *Kind { return nil }

// Kinds lists the known kinds, sorted.
func (c *Cluster) Kinds() []*Kind { return nil }

// APIVersions lists "group/version" and "group/version/Kind" for all that is served, as Helm wants them.
func (c *Cluster) APIVersions() []string { return nil }

// Get gives the object at the API version asked for or else at the one that was read, or nil.
func (c *Cluster) Get(key kube.Key, version string) *kube.Object { return nil }

// WhyNot says what is known of an object that Get did not find and, where that is Unknown, the reason.
func (c *Cluster) WhyNot(key kube.Key) (Presence, string) { return Unknown, "" }

// OfKind gives the objects of one kind, sorted.
func (c *Cluster) OfKind(schema.GroupKind) []*kube.Object { return nil }

// All yields each object once, sorted by key.
func (c *Cluster) All() iter.Seq[*kube.Object] { return nil }
