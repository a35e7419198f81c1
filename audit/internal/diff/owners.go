package diff

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Manager is one entry of an object's managedFields.
type Manager struct {
	Name        string
	Operation   string
	Subresource string
	Time        time.Time
	fieldsV1    kube.Content
	// fields is parsed on first use, as few objects have a difference in a list to ask about.
	fields func() *fieldpath.Set
}

// Managers reads an object's managedFields.
func Managers(live kube.Content) []Manager {
	entries := kube.List(live, "metadata", "managedFields")
	managers := make([]Manager, len(entries))
	for i, entry := range entries {
		// An entry for the scale subresource has no time.
		written, _ := time.Parse(time.RFC3339, kube.String(entry, "time"))
		managers[i] = Manager{
			Name:        kube.String(entry, "manager"),
			Operation:   kube.String(entry, "operation"),
			Subresource: kube.String(entry, "subresource"),
			Time:        written,
			fieldsV1:    kube.Map(entry, "fieldsV1"),
			fields:      sync.OnceValue(func() *fieldpath.Set { return parseFields(kube.Map(entry, "fieldsV1")) }),
		}
	}
	return managers
}

// parseFields gives the empty set for an entry that is malformed: it then owns nothing, as for the API server.
func parseFields(fieldsV1 kube.Content) *fieldpath.Set {
	set := &fieldpath.Set{}
	if encoded, err := json.Marshal(fieldsV1); err != nil || set.FromJSON(bytes.NewReader(encoded)) != nil {
		return &fieldpath.Set{}
	}
	return set
}

// Fields gives all that the entry lists.
func (m Manager) Fields() *fieldpath.Set { return m.fields() }

// Owns reports whether the entry lists the node, something inside it, or an atomic value around it.
func (m Manager) Owns(path Path) bool {
	if len(path) == 1 {
		return m.Subresource == ""
	}
	if !slices.ContainsFunc(path, func(step Step) bool { return step.IsItem }) {
		return m.ownsField(path)
	}
	fields := m.fields()
	for depth, step := range path[1:] {
		if depth > 0 && fields.Empty() {
			return path[depth].AppliedWhole()
		}
		if fields = below(fields, step); fields == nil {
			return false
		}
	}
	return true
}

// ownsField is Owns for a path through maps alone.
func (m Manager) ownsField(path Path) bool {
	listed := m.fieldsV1
	for depth, step := range path[1:] {
		if isLeaf := len(listed) == 0 || (len(listed) == 1 && listed["."] != nil); depth > 0 && isLeaf {
			return path[depth].AppliedWhole()
		}
		if listed = kube.Map(listed, "f:"+step.Name); listed == nil {
			return false
		}
	}
	return true
}

// Lists reports whether the entry lists the field that these names lead to.
func (m Manager) Lists(names ...string) bool {
	listed := m.fieldsV1
	for _, name := range names {
		if listed = kube.Map(listed, "f:"+name); listed == nil {
			return false
		}
	}
	return true
}

// below gives what a set lists under one of its nodes: the empty set for a leaf, and nil where it lacks the node.
func below(fields *fieldpath.Set, step Step) *fieldpath.Set {
	element := fieldpath.FieldNameElement(step.Name)
	if step.IsItem {
		element = itemElement(firstElement(fields), step)
	}
	if children, has := fields.Children.Get(element); has {
		return children
	}
	if fields.Members.Has(element) {
		return &fieldpath.Set{}
	}
	return nil
}

func firstElement(fields *fieldpath.Set) (first fieldpath.PathElement) {
	for element := range fields.Members.All() {
		return element
	}
	// This iterator of the library's panics when a loop leaves it early.
	found := false
	fields.Children.Iterate(func(element fieldpath.PathElement) {
		if !found {
			first, found = element, true
		}
	})
	return first
}

// itemElement names an item in the way that another item of its list is named: by keys, by value or by place.
func itemElement(like fieldpath.PathElement, item Step) fieldpath.PathElement {
	switch {
	case like.Value != nil:
		return fieldpath.ValueElement(value.NewValueInterface(item.Value()))
	case like.Key == nil:
		return fieldpath.IndexElement(item.LiveIndex)
	}
	var keys []value.Field
	for _, key := range *like.Key {
		keys = append(keys, value.Field{Name: key.Name, Value: value.NewValueInterface(item.KeyValue(item.Value(), key.Name))})
	}
	return fieldpath.KeyElement(keys...)
}

// Extract gives the part of live that the entry owns: for a server-side apply, what was applied and nobody has taken.
func (m Manager) Extract(live kube.Content, schema *Schema) kube.Content {
	owned := kube.Map(extract(Step{Live: live, Schema: schema}, m.fields()))
	if owned == nil {
		owned = kube.Content{}
	}
	// The entry lists a Secret's stringData, which the server has turned into data.
	for name, stored := range kube.Map(live, "data") {
		if m.Lists("stringData", name) {
			kube.Set(owned, stored, "data", name)
		}
	}
	return owned
}

func extract(at Step, fields *fieldpath.Set) any {
	if isLeaf := at.AppliedWhole() || !isMap(at.Live) || at.Schema == nil; isLeaf && fields.Empty() {
		return at.Live
	}
	if at.IsList() {
		items := []any{}
		for index, item := range kube.List(at.Live) {
			step := Step{IsItem: true, LiveIndex: index, Live: item, Schema: at.Schema.orUnknown().Element}
			if owned := below(fields, step); owned != nil {
				items = append(items, extract(step, owned))
			}
		}
		return items
	}
	entries := kube.Content{}
	for name, child := range kube.Map(at.Live) {
		if owned := below(fields, Step{Name: name}); owned != nil {
			entries[name] = extract(Step{Name: name, Live: child, Schema: at.Schema.Child(name)}, owned)
		}
	}
	return entries
}
