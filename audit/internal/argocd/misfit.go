package argocd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Misfit says why an object does not fit its kind's schema as server-side apply reads it, or gives "". Argo CD then
// drops managedFieldsManagers for it without a word, and a server-side or structured-merge diff of it fails.
func Misfit(schema *diff.Schema, object kube.Content) string {
	return misfit(schema, object, "")
}

func misfit(schema *diff.Schema, node any, at string) string {
	if schema == nil {
		return ""
	}
	entries := kube.Map(node)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		place := strings.TrimPrefix(at+"."+name, ".")
		if schema.Drops(name) {
			return "has the field " + place + ", which the schema lacks"
		}
		// An API server that is newer than our types may well have more to say in a status.
		if place == "status" || place == "metadata.managedFields" {
			continue
		}
		if found := misfit(schema.Child(name), entries[name], place); found != "" {
			return found
		}
	}
	seen := map[string]bool{}
	for index, item := range kube.List(node) {
		if key, keyed := itemKey(schema, item); keyed {
			if seen[key] {
				return fmt.Sprintf("has %s twice in %s", key, at)
			}
			seen[key] = true
		}
		if found := misfit(schema.Element, item, fmt.Sprintf("%s[%d]", at, index)); found != "" {
			return found
		}
	}
	return ""
}

func itemKey(list *diff.Schema, item any) (key string, keyed bool) {
	if list.Set {
		return fmt.Sprint(item), true
	}
	values := make([]string, len(list.Keys))
	for i, name := range list.Keys {
		value := kube.Get(item, name)
		if field := list.Element.Child(name); value == nil && field != nil {
			value = field.Default
		}
		values[i] = fmt.Sprint(value)
	}
	return strings.Join(values, "/"), len(values) > 0
}
