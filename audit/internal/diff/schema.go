package diff

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const quantityType = "resource.Quantity"

// Schema is what a comparison needs to know of one node. A nil Schema knows nothing, and its methods say so.
type Schema struct {
	// Type names a built-in type as "package.Type", and a built-in map as "package.Type.field".
	Type   string
	Fields map[string]*Schema
	// Element describes a list's items or a map's values.
	Element *Schema
	// Keys identify a list's items.
	Keys []string
	// Set says that a list's scalars are their own keys.
	Set bool
	// Atomic says that server-side apply replaces the node whole.
	Atomic bool
	// Merged says that a client-side apply merges the list and does not replace it.
	Merged bool
	// Closed says that the server drops what is not in Fields.
	Closed bool
	// ZeroDropped says that the server stores false, 0 and "" as absent.
	ZeroDropped bool
	// EmptyMatters says that {} means something else than absent, as in a label selector.
	EmptyMatters bool
	// Default is a custom resource's default, or that of a built-in list key.
	Default any

	// forApply is set on a whole kind.
	forApply func() typed.ParseableType
}

// Child describes a field, or a map's value.
func (s *Schema) Child(name string) *Schema {
	if s == nil {
		return nil
	}
	if field, declared := s.Fields[name]; declared {
		return field
	}
	return s.Element
}

// Drops reports whether the server would discard a field of this name.
func (s *Schema) Drops(name string) bool {
	if s == nil || !s.Closed {
		return false
	}
	_, declared := s.Fields[name]
	return !declared
}

var unknownSchema Schema

func (s *Schema) orUnknown() *Schema {
	if s == nil {
		return &unknownSchema
	}
	return s
}

// CustomSchema reads one version's schema out of a CustomResourceDefinition, or gives nil where it has none.
func CustomSchema(definition kube.Content, version string) *Schema {
	for _, served := range kube.List(definition, "spec", "versions") {
		declared := kube.Map(served, "schema", "openAPIV3Schema")
		if kube.String(served, "name") != version || declared == nil {
			continue
		}
		root := fromOpenAPI(declared)
		if kube.Get(definition, "spec", "preserveUnknownFields") == true {
			root.Closed = false
		}
		addResourceFields(root)
		root.forApply = sync.OnceValue(root.convertForApply)
		return root
	}
	return nil
}

func fromOpenAPI(declared kube.Content) *Schema {
	node := &Schema{Default: declared["default"], Atomic: declared["x-kubernetes-map-type"] == "atomic"}
	if items := kube.Map(declared, "items"); items != nil {
		node.Element = fromOpenAPI(items)
		node.Keys = kube.Strings(declared, "x-kubernetes-list-map-keys")
		node.Set = declared["x-kubernetes-list-type"] == "set"
		node.Atomic = len(node.Keys) == 0 && !node.Set
		if declared["x-kubernetes-preserve-unknown-fields"] == true {
			node.Element.Closed = false
		}
		return node
	}
	if values := kube.Map(declared, "additionalProperties"); values != nil {
		node.Element = fromOpenAPI(values)
	}
	node.Fields = map[string]*Schema{}
	for name := range kube.Map(declared, "properties") {
		node.Fields[name] = fromOpenAPI(kube.Map(declared, "properties", name))
	}
	node.Closed = declared["type"] == "object" && declared["additionalProperties"] == nil &&
		declared["x-kubernetes-preserve-unknown-fields"] != true
	if declared["x-kubernetes-embedded-resource"] == true {
		addResourceFields(node)
	}
	return node
}

// addResourceFields adds what every resource has, whatever its schema declares.
func addResourceFields(node *Schema) {
	configMap := BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"})
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		node.Fields[name] = configMap.Fields[name]
	}
}
