// Package kube holds Kubernetes objects in a compact form, and reads values out of their contents.
package kube

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// LastAppliedAnnotation is where a client-side apply records what it applied.
const LastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

// ArgoCDPrefix starts the names of Argo CD's own annotations and labels.
const ArgoCDPrefix = "argocd.argoproj.io/"

// Content is an object's decoded JSON. Numbers are int64 or float64.
type Content = map[string]any

// Key identifies an object within a cluster.
type Key struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// GroupKind drops the namespace and name.
func (k Key) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// String gives "Kind namespace/name".
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Compare orders keys by group, kind, namespace and name.
func (k Key) Compare(other Key) int {
	switch {
	case k.Group != other.Group:
		return strings.Compare(k.Group, other.Group)
	case k.Kind != other.Kind:
		return strings.Compare(k.Kind, other.Kind)
	case k.Namespace != other.Namespace:
		return strings.Compare(k.Namespace, other.Namespace)
	}
	return strings.Compare(k.Name, other.Name)
}

// Object is kept as compressed JSON, a fraction of its decoded size, beside the little that is needed to index it.
// It is never changed once made.
type Object struct {
	// Owned says that it has ownerReferences.
	Owned bool
	// Cut says that it lost what lay below MaxDepth, and so must not be compared.
	Cut bool
	// Results outlive the objects that they name, so the names stand apart from the bulk.
	names, bulk Texts
}

// The places of an Object's texts. Its names start with its key.
const (
	versionInNames                                         = 4
	uidInBulk, labelsInBulk, annotationsInBulk, jsonInBulk = 0, 1, 2, 3
)

// Key identifies it.
func (o *Object) Key() Key {
	names := o.names
	return names.NextKey()
}

// Version is its API version, without the group.
func (o *Object) Version() string { return o.names.at(versionInNames) }

// Names is the same for objects with the same key and version.
func (o *Object) Names() Texts { return o.names }

// UID is empty for a manifest.
func (o *Object) UID() string { return o.bulk.at(uidInBulk) }

// Labels gives its labels.
func (o *Object) Labels() Pairs { return Pairs(o.bulk.at(labelsInBulk)) }

// ArgoCDAnnotations gives only the annotations that start with ArgoCDPrefix.
func (o *Object) ArgoCDAnnotations() Pairs { return Pairs(o.bulk.at(annotationsInBulk)) }

// NewObject encodes content, which needs an apiVersion and a kind. It cuts content that is too deep.
func NewObject(content Content) (*Object, error) {
	key, version := KeyOf(content)
	if key.Kind == "" || version == "" {
		return nil, errors.New("an object needs an apiVersion and a kind")
	}
	room, _ := scratches.Get().(*scratch)
	defer scratches.Put(room)
	encoded, err := room.encode(content)
	if err == nil && mayBeTooDeep(encoded) && cutBelow(content, MaxDepth) {
		content[cutKey] = true
		encoded, err = room.encode(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	metadata := Map(content, "metadata")
	labels, annotations := PairsOf(Map(metadata, "labels"), ""), PairsOf(Map(metadata, "annotations"), ArgoCDPrefix)
	return &Object{
		Owned: len(List(metadata, "ownerReferences")) > 0,
		Cut:   content[cutKey] == true,
		names: TextsOf(key.Group, key.Kind, key.Namespace, key.Name, version),
		bulk:  room.pack(String(metadata, "uid"), labels, annotations, encoded),
	}, nil
}

// KeyOf reads the key and API version out of content.
func KeyOf(content Content) (key Key, version string) {
	group, version, grouped := strings.Cut(String(content, "apiVersion"), "/")
	if !grouped {
		group, version = "", group
	}
	return Key{group, String(content, "kind"), String(content, "metadata", "namespace"), String(content, "metadata", "name")}, version
}

// Content decodes a fresh copy, which the caller may change. It is nil for a nil Object.
func (o *Object) Content() Content { return o.content(false) }

// ReadOnlyContent is Content for a caller that changes nothing. It is quicker, as it shares parts with other objects.
func (o *Object) ReadOnlyContent() Content { return o.content(true) }

func (o *Object) content(sharesFields bool) Content {
	if o == nil {
		return nil
	}
	room, _ := scratches.Get().(*scratch)
	defer scratches.Put(room)
	content, err := decode(room.unpack(o, room.encoded[:]), sharesFields)
	if err != nil {
		panic(fmt.Sprintf("%s was encoded by NewObject and does not decode: %v", o.Key(), err))
	}
	return content
}

// MarshalJSON gives the object itself.
func (o *Object) MarshalJSON() ([]byte, error) { return o.JSON(), nil }

// UnmarshalJSON reads what MarshalJSON wrote. It masks nothing.
func (o *Object) UnmarshalJSON(encoded []byte) error {
	content, err := Decode(encoded)
	if err != nil {
		return err
	}
	object, err := NewObject(content)
	if err == nil {
		*o = *object
	}
	return err
}
