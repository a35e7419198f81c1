// Package kube holds Kubernetes objects in a compact form, and reads values out of their contents.
package kube

import (
	"cmp"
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
	return cmp.Or(cmp.Compare(k.Group, other.Group), cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Object is kept as compressed JSON, a fraction of its decoded size, beside the little that is needed to index it.
// It is never changed once made.
type Object struct {
	Key     Key
	Version string
	UID     string
	Labels  Pairs
	// ArgoCDAnnotations holds only the annotations that start with ArgoCDPrefix.
	ArgoCDAnnotations Pairs
	// Owned says that it has ownerReferences.
	Owned bool
	// Cut says that it lost what lay below MaxDepth, and so must not be compared.
	Cut    bool
	packed string
}

// NewObject encodes content, which needs an apiVersion and a kind. It cuts content that is too deep.
func NewObject(content Content) (*Object, error) {
	key, version := KeyOf(content)
	if key.Kind == "" || version == "" {
		return nil, errors.New("an object needs an apiVersion and a kind")
	}
	encoded, err := encode(content)
	if err == nil && mayBeTooDeep(encoded) && cutBelow(content, MaxDepth) {
		content[cutKey] = true
		encoded, err = encode(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return &Object{
		Key:               key,
		Version:           version,
		UID:               String(content, "metadata", "uid"),
		Labels:            PairsOf(Map(content, "metadata", "labels"), ""),
		ArgoCDAnnotations: PairsOf(Map(content, "metadata", "annotations"), ArgoCDPrefix),
		Owned:             len(List(content, "metadata", "ownerReferences")) > 0,
		Cut:               content[cutKey] == true,
		packed:            pack(encoded),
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
	room, _ := scratch.Get().(*scratchRoom)
	defer scratch.Put(room)
	content, err := decode(o.unpack(room[:]), sharesFields)
	if err != nil {
		panic(fmt.Sprintf("%s was encoded by NewObject and does not decode: %v", o.Key, err))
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
