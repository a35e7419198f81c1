package diff

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Canonical gives a copy of a built-in object as its Go type would write it, but with no key added: quantities are
// spelt in one way, and what is empty and optional is gone. It goes by the schema, as masked values fit no Go type.
func Canonical(object kube.Content, schema *Schema) kube.Content {
	return kube.Map(canonical(object, schema))
}

func canonical(node any, schema *Schema) any {
	switch node := node.(type) {
	case nil:
		return nil
	case kube.Content:
		return canonicalFields(node, schema)
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = canonical(item, schema.orUnknown().Element)
		}
		return items
	}
	switch schema.orUnknown().Type {
	case quantityType:
		if text := fmt.Sprint(node); equalQuantities(text, text) {
			return new(resource.MustParse(text)).String()
		}
	case bytesType:
		return strings.Join(strings.Fields(fmt.Sprint(node)), "")
	}
	return node
}

func canonicalFields(node kube.Content, schema *Schema) kube.Content {
	entries := make(kube.Content, len(node))
	for name, value := range node {
		field := schema.Child(name).orUnknown()
		isStruct, isCollection := field.Fields != nil, field.Element != nil
		switch {
		case value == nil && isStruct && field.ZeroDropped:
			entries[name] = kube.Content{}
		case value == nil && isCollection && !field.ZeroDropped:
			entries[name] = nil
		case value == nil:
		case isStruct || !field.ZeroDropped || !IsZero(value):
			entries[name] = canonical(value, field)
		}
	}
	return entries
}
