package diff

import (
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Manager is one entry of an object's managedFields.
type Manager struct {
	Name        string
	Operation   string
	Subresource string
	Time        time.Time
	fields      kube.Content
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
			fields:      kube.Map(entry, "fieldsV1"),
		}
	}
	return managers
}

// Owns reports whether the entry lists the node, something inside it, or an atomic value around it.
func (m Manager) Owns(path Path) bool {
	if len(path) == 1 {
		return m.Subresource == ""
	}
	fields := m.fields
	for depth, step := range path[1:] {
		if depth > 0 && len(fields) == 0 {
			return path[depth].AppliedWhole()
		}
		if fields = childFields(fields, step); fields == nil {
			return false
		}
	}
	return true
}

// Lists reports whether the entry lists the field that these names lead to.
func (m Manager) Lists(names ...string) bool {
	fields := m.fields
	for _, name := range names {
		fields = kube.Map(fields, "f:"+name)
	}
	return fields != nil
}

func childFields(fields kube.Content, step Step) kube.Content {
	if !step.IsItem {
		return kube.Map(fields, "f:"+step.Name)
	}
	for selector := range fields {
		if selects(selector, step) {
			return kube.Map(fields, selector)
		}
	}
	return nil
}

func selects(selector string, item Step) bool {
	kind, encoded, _ := strings.Cut(selector, ":")
	if kind == "i" {
		return encoded == strconv.Itoa(item.LiveIndex)
	}
	wrapped, err := kube.Decode([]byte(`{"value":` + encoded + `}`))
	if err != nil {
		return false
	}
	if kind == "v" {
		return Equal(wrapped["value"], item.Value())
	}
	for key, value := range kube.Map(wrapped, "value") {
		if !Equal(value, item.KeyValue(item.Value(), key)) {
			return false
		}
	}
	return kind == "k"
}

// Extract gives the part of live that the entry owns: for a server-side apply, what was applied and nobody has taken.
func (m Manager) Extract(live kube.Content, schema *Schema) kube.Content {
	owned := kube.Map(extract(Step{Live: live, Schema: schema}, m.fields))
	if owned == nil {
		owned = kube.Content{}
	}
	// The entry lists a Secret's stringData, which the server has turned into data.
	for name, value := range kube.Map(live, "data") {
		if m.Lists("stringData", name) {
			kube.Set(owned, value, "data", name)
		}
	}
	return owned
}

func extract(at Step, fields kube.Content) any {
	if len(fields) == 0 && (at.AppliedWhole() || !isMap(at.Live) || at.Schema == nil) {
		return at.Live
	}
	if at.IsList() {
		items := []any{}
		for index, item := range kube.List(at.Live) {
			step := Step{IsItem: true, LiveIndex: index, Live: item, Schema: at.Schema.orUnknown().Element}
			if owned := childFields(fields, step); owned != nil {
				items = append(items, extract(step, owned))
			}
		}
		return items
	}
	entries := kube.Content{}
	for name, value := range kube.Map(at.Live) {
		if owned := kube.Map(fields, "f:"+name); owned != nil {
			entries[name] = extract(Step{Name: name, Live: value, Schema: at.Schema.Child(name)}, owned)
		}
	}
	return entries
}
