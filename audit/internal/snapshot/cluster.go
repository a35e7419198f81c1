package snapshot

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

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

	// mu guards what follows. A listing is replaced, never changed, so what a reader was given stays valid.
	mu       sync.RWMutex
	listings map[schema.GroupKind]*listing
	scope    scope
}

// scope is what is known of a cluster beside its kinds.
type scope struct {
	// Destinations are those that were found to mean this cluster.
	Destinations []Destination `json:"destinations,omitempty"`
	// UncertainGroups may have kinds that are not known, each for the reason given.
	UncertainGroups map[string]string `json:"uncertainGroups,omitempty"`
	// GroupVersions are served, though none of their kinds may be known.
	GroupVersions []string `json:"groupVersions,omitempty"`
	// Unwatchable are the kinds, as "Kind.group", that discovery says can be listed and not watched.
	Unwatchable []string `json:"unwatchable,omitempty"`
	// Dump is set where the objects are from kubectl, which does not record what it was asked for.
	Dump *dumpScope `json:"dump,omitempty"`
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
func (c *Cluster) Kind(kind schema.GroupKind) *Kind {
	if l := c.listing(kind); l != nil {
		return &l.Kind
	}
	return nil
}

// Kinds lists the known kinds, sorted.
func (c *Cluster) Kinds() []*Kind {
	var kinds []*Kind
	for _, l := range c.sortedListings() {
		kinds = append(kinds, &l.Kind)
	}
	return kinds
}

// APIVersions lists "group/version" and "group/version/Kind" as Argo CD gives them to Helm: for all that can be watched.
func (c *Cluster) APIVersions() []string {
	served := slices.DeleteFunc(slices.Clone(c.scope.GroupVersions), func(api string) bool {
		return isNeverWatchable(schema.FromAPIVersionAndKind(api, "").GroupKind())
	})
	for _, l := range c.sortedListings() {
		if slices.Contains(c.scope.Unwatchable, l.String()) || (c.scope.Dump != nil && isNeverWatchable(l.GroupKind)) {
			continue
		}
		for _, version := range l.Versions {
			groupVersion := l.WithVersion(version).GroupVersion().String()
			served = append(served, groupVersion, groupVersion+"/"+l.Kind.Kind)
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// Get gives the object at the API version asked for or else at the one that was read. It gives nil for one that
// is absent, or that could not be read whole.
func (c *Cluster) Get(key kube.Key, version string) *kube.Object {
	if l := c.listing(key.GroupKind()); l != nil {
		if object := l.get(key, version); object != nil && !object.Cut {
			return object
		}
	}
	return nil
}

// WhyNot says what is known of an object that Get did not find and, where that is Unknown, the reason.
func (c *Cluster) WhyNot(key kube.Key) (Presence, string) {
	l, dump := c.listing(key.GroupKind()), c.scope.Dump
	switch {
	case c.Problem != "":
		return Unknown, c.Problem
	case l == nil && c.scope.UncertainGroups[key.Group] != "":
		return Unknown, c.scope.UncertainGroups[key.Group]
	case l != nil && l.get(key, "") != nil && l.get(key, "").Cut:
		return Unknown, kube.ErrTooDeep.Error()
	case dump != nil:
		return dump.whyNot(key, l)
	case l == nil:
		return NotServed, ""
	case l.Problem != "":
		return Unknown, l.Problem
	case len(l.read) == 0:
		return Unknown, fmt.Sprintf("the snapshot holds no list of %s", l.resourceName())
	case !l.covers(key.Namespace):
		return Unknown, fmt.Sprintf("%s could be listed only in the namespaces %s", l.resourceName(), strings.Join(l.namespaces, ", "))
	}
	return Absent, ""
}

// OfKind gives the objects of one kind, sorted.
func (c *Cluster) OfKind(kind schema.GroupKind) []*kube.Object {
	if l := c.listing(kind); l != nil {
		return slices.Clone(l.objects)
	}
	return nil
}

// All yields each object once, sorted by key.
func (c *Cluster) All() iter.Seq[*kube.Object] {
	return func(yield func(*kube.Object) bool) {
		for _, l := range c.sortedListings() {
			for _, object := range l.objects {
				if !yield(object) {
					return
				}
			}
		}
	}
}

func (c *Cluster) listing(kind schema.GroupKind) *listing {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.listings[kind]
}

func (c *Cluster) sortedListings() []*listing {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.SortedFunc(maps.Values(c.listings), func(a, b *listing) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind.Kind, b.Kind.Kind))
	})
}

func (c *Cluster) store(l *listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listings == nil {
		c.listings = map[schema.GroupKind]*listing{}
	}
	c.listings[l.GroupKind] = l
}

// answersTo records a destination, so that a snapshot resolves it as this run did.
func (c *Cluster) answersTo(destination Destination) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at, found := slices.BinarySearchFunc(c.scope.Destinations, destination, func(a, b Destination) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name))
	})
	if !found {
		c.scope.Destinations = slices.Insert(slices.Clone(c.scope.Destinations), at, destination)
	}
}
