package snapshot

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// listing is one kind and what was read of it.
type listing struct {
	Kind
	// read holds the API versions that were listed.
	read []string
	// namespaces is set where only those were listed.
	namespaces []string
	// objects holds each object once, as first read, and variants holds them at other API versions. Both are sorted.
	objects, variants []*kube.Object
}

func compareObjects(a, b *kube.Object) int { return a.Key().Compare(b.Key()) }

// with gives a listing that also has these objects.
func (l *listing) with(objects []*kube.Object) *listing {
	all := slices.Concat(l.objects, l.variants, objects)
	slices.SortStableFunc(all, compareObjects)
	next := *l
	next.objects, next.variants = nil, nil
	for i, object := range all {
		if i > 0 && all[i-1].Key() == object.Key() {
			next.variants = append(next.variants, object)
		} else {
			next.objects = append(next.objects, object)
		}
	}
	next.Count = len(next.objects)
	return &next
}

// emptied gives the kind as it was before anything was read, with a problem if there is one.
func (l *listing) emptied(problem string) *listing {
	return &listing{Kind: Kind{GroupKind: l.GroupKind, Versions: l.Versions, Resource: l.Resource, Namespaced: l.Namespaced, Problem: problem}}
}

func (l *listing) get(key kube.Key, version string) *kube.Object {
	byKey := func(object *kube.Object, key kube.Key) int { return object.Key().Compare(key) }
	at, found := slices.BinarySearchFunc(l.objects, key, byKey)
	if !found {
		return nil
	}
	for i, _ := slices.BinarySearchFunc(l.variants, key, byKey); i < len(l.variants) && l.variants[i].Key() == key; i++ {
		if l.variants[i].Version() == version {
			return l.variants[i]
		}
	}
	return l.objects[at]
}

func (l *listing) covers(namespace string) bool {
	return l.namespaces == nil || slices.Contains(l.namespaces, namespace)
}

// resourceName is the name that kubectl and RBAC errors use, such as "deployments.apps".
func (k *Kind) resourceName() string {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}.String()
}

func groupByKind(objects []*kube.Object) map[schema.GroupKind][]*kube.Object {
	byKind := map[schema.GroupKind][]*kube.Object{}
	for _, object := range objects {
		byKind[object.Key().GroupKind()] = append(byKind[object.Key().GroupKind()], object)
	}
	return byKind
}
