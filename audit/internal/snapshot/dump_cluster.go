package snapshot

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// dumpScope is what can be told, from its objects alone, of how much of the cluster a kubectl dump holds.
type dumpScope struct {
	HasCRDs bool `json:"hasCRDs,omitempty"`
	// Namespaces are those that it holds, or holds something of, sorted.
	Namespaces []string `json:"namespaces,omitempty"`
	// AllNamespaces says that it lists every Namespace.
	AllNamespaces bool `json:"allNamespaces,omitempty"`
}

func (d *dumpScope) whyNot(key kube.Key, l *listing) (Presence, string) {
	_, hasNamespace := slices.BinarySearch(d.Namespaces, key.Namespace)
	hasNamespace = hasNamespace || key.Namespace == ""
	switch {
	case l == nil && d.HasCRDs && !servedWithoutCRD(key.Group):
		return NotServed, ""
	case l == nil:
		return Unknown, fmt.Sprintf("the dump holds no %s, and does not tell whether the cluster serves that kind", key.GroupKind())
	case !hasNamespace && d.AllNamespaces && l.Namespaced:
		return Absent, ""
	case l.Count == 0:
		return Unknown, fmt.Sprintf("the dump holds no %s: add them to its kubectl get", l.resourceName())
	case !hasNamespace:
		return Unknown, fmt.Sprintf("the dump holds nothing from the namespace %s: make it with --all-namespaces", key.Namespace)
	case !l.covers(key.Namespace):
		return Unknown, fmt.Sprintf("the dump holds %s from Argo CD's namespace only", l.resourceName())
	}
	return Absent, ""
}

// NewCluster makes Argo CD's own cluster as if every kind had been listed, and these objects were all that it holds.
// It serves the built-in kinds, those of the CRDs among the objects, and those of the objects.
func NewCluster(objects ...*kube.Object) *Cluster {
	cluster := &Cluster{Name: localName, Server: localServer}
	byKind := groupByKind(objects)
	for _, kind := range inferKinds(byKind) {
		cluster.store((&listing{Kind: kind, read: kind.Versions}).with(byKind[kind.GroupKind]))
	}
	for _, namespace := range byKind[namespaceKind] {
		if namespace.Key().Name == systemNamespace {
			cluster.UID = kube.String(namespace.Content(), "metadata", "uid")
		}
	}
	return cluster
}

const systemNamespace = "kube-system"

// newDumpCluster is NewCluster for objects that may be any part of the cluster.
func newDumpCluster(objects []*kube.Object, argoNamespace string) *Cluster {
	cluster := NewCluster(objects...)
	namespaces := map[string]bool{}
	for _, l := range cluster.listings {
		elsewhere := false
		for _, object := range l.objects {
			elsewhere = elsewhere || object.Key().Namespace != argoNamespace
			if l.GroupKind == namespaceKind {
				namespaces[object.Key().Name] = true
			} else if l.Namespaced {
				namespaces[object.Key().Namespace] = true
			}
		}
		switch {
		case l.Count == 0:
			l.read = nil
		case !elsewhere: // These may come from a "kubectl get -n" for Argo CD's settings.
			l.namespaces = []string{argoNamespace}
		}
	}
	cluster.scope.Dump = &dumpScope{
		HasCRDs:       cluster.Kind(crdKind).Count > 0,
		Namespaces:    slices.Sorted(maps.Keys(namespaces)),
		AllNamespaces: cluster.Get(kube.Key{Kind: namespaceKind.Kind, Name: systemNamespace}, "") != nil,
	}
	cluster.scope.UncertainGroups, cluster.scope.GroupVersions = groupsBeyondCRDs(cluster)
	return cluster
}

// groupsBeyondCRDs finds the groups that the dump shows to be served, though it has no CRD for them,
// and all the versions that its APIServices name.
func groupsBeyondCRDs(cluster *Cluster) (uncertain map[string]string, groupVersions []string) {
	served := map[string]bool{}
	for _, service := range cluster.OfKind(apiServiceKind) {
		spec := kube.Map(service.Content(), "spec")
		served[kube.String(spec, "group")] = true
		groupVersions = append(groupVersions, schema.GroupVersion{Group: kube.String(spec, "group"), Version: kube.String(spec, "version")}.String())
	}
	for _, kind := range cluster.Kinds() {
		served[kind.Group] = served[kind.Group] || kind.Count > 0
	}
	for _, crd := range cluster.OfKind(crdKind) {
		delete(served, schema.ParseGroupResource(crd.Key().Name).Group)
	}
	uncertain = map[string]string{}
	for group, isServed := range served {
		if isServed && !servedWithoutCRD(group) && group != argoGroup {
			uncertain[group] = fmt.Sprintf("the cluster serves the group %s, and the dump holds neither its CRDs nor objects of this kind", group)
		}
	}
	return uncertain, groupVersions
}

// inferKinds stands in for discovery.
func inferKinds(byKind map[schema.GroupKind][]*kube.Object) map[schema.GroupKind]Kind {
	kinds := builtinKinds()
	for _, crd := range byKind[crdKind] {
		if kind := kindOfCRD(kube.Map(crd.Content(), "spec")); len(kind.Versions) > 0 {
			kinds[kind.GroupKind] = kind
		}
	}
	for groupKind, objects := range byKind {
		kind, known := kinds[groupKind]
		if !known {
			kind = guessKind(groupKind, objects[0].Key().Namespace != "")
		}
		for _, object := range objects {
			if !slices.Contains(kind.Versions, object.Version()) {
				kind.Versions = append(kind.Versions, object.Version())
			}
		}
		kinds[groupKind] = kind
	}
	return kinds
}

func kindOfCRD(spec kube.Content) Kind {
	kind := Kind{
		GroupKind:  schema.GroupKind{Group: kube.String(spec, "group"), Kind: kube.String(spec, "names", "kind")},
		Resource:   kube.String(spec, "names", "plural"),
		Namespaced: kube.String(spec, "scope") != "Cluster",
	}
	for _, entry := range kube.List(spec, "versions") {
		if served, given := kube.Get(entry, "served").(bool); served || !given {
			kind.Versions = append(kind.Versions, kube.String(entry, "name"))
		}
	}
	slices.SortFunc(kind.Versions, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
	return kind
}
