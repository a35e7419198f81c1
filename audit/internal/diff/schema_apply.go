package diff

import (
	"maps"
	"slices"
	"strconv"

	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// ForApply gives a kind's schema to the library behind server-side apply. It accepts any field and any type of value, as
// masked values fit none.
func (s *Schema) ForApply() typed.ParseableType {
	if s == nil || s.forApply == nil {
		return typed.DeducedParseableType
	}
	return s.forApply()
}

// applyTypes names each node, because a schema may contain itself.
type applyTypes struct {
	names   map[*Schema]*string
	defined []smd.TypeDef
}

func (s *Schema) convertForApply() typed.ParseableType {
	types := applyTypes{names: map[*Schema]*string{}}
	root := types.of(s)
	return typed.ParseableType{Schema: &smd.Schema{Types: types.defined}, TypeRef: root}
}

func (t *applyTypes) of(node *Schema) smd.TypeRef {
	if node == nil || (node.Fields == nil && node.Element == nil && !node.Atomic) {
		node = &unknownSchema
	}
	if name := t.names[node]; name != nil {
		return smd.TypeRef{NamedType: name}
	}
	name := strconv.Itoa(len(t.names))
	t.names[node] = &name
	atom := t.atomOf(node)
	t.defined = append(t.defined, smd.TypeDef{Name: name, Atom: atom})
	return smd.TypeRef{NamedType: &name}
}

func (t *applyTypes) atomOf(node *Schema) smd.Atom {
	element := t.of(node.Element)
	if len(node.Keys) > 0 || node.Set {
		// Were it also a map, a null would be taken for one, and replace the items that it should leave alone.
		return smd.Atom{List: &smd.List{ElementType: element, ElementRelationship: smd.Associative, Keys: node.Keys}}
	}
	entries := &smd.Map{ElementType: element, ElementRelationship: smd.Separable}
	if node.Atomic {
		entries.ElementRelationship = smd.Atomic
	}
	for _, field := range slices.Sorted(maps.Keys(node.Fields)) {
		entries.Fields = append(entries.Fields, smd.StructField{Name: field, Type: t.of(node.Fields[field]), Default: node.Fields[field].Default})
	}
	return smd.Atom{Scalar: new(smd.Untyped), List: &smd.List{ElementType: element, ElementRelationship: smd.Atomic}, Map: entries}
}
