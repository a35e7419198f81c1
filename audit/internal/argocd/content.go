package argocd

import (
	"maps"
	"strconv"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// without gives a node less the nodes at these paths. It copies only what it changes.
func without(node any, paths [][]string) any {
	gone, below := map[string]bool{}, map[string][][]string{}
	for _, path := range paths {
		if len(path) == 1 {
			gone[path[0]] = true
		} else if len(path) > 1 {
			below[path[0]] = append(below[path[0]], path[1:])
		}
	}
	switch {
	case len(paths) == 0:
	case kube.Map(node) != nil:
		entries := kube.Content{}
		for name, value := range kube.Map(node) {
			if !gone[name] {
				entries[name] = without(value, below[name])
			}
		}
		return entries
	case kube.List(node) != nil:
		items := []any{}
		for i, item := range kube.List(node) {
			if index := strconv.Itoa(i); !gone[index] {
				items = append(items, without(item, below[index]))
			}
		}
		return items
	}
	return node
}

// with gives an object with one value set or, for nil, taken out. It copies only the maps on the way.
func with(object kube.Content, value any, keys ...string) kube.Content {
	if len(keys) == 0 {
		return object
	}
	if last := len(keys) - 1; value == nil {
		if _, has := kube.Map(object, keys[:last]...)[keys[last]]; !has {
			return object
		}
		return kube.Map(without(object, [][]string{keys}))
	}
	changed, first := kube.Content{}, keys[0]
	maps.Copy(changed, object)
	if changed[first] = value; len(keys) > 1 {
		changed[first] = with(kube.Map(object, first), value, keys[1:]...)
	}
	return changed
}

// withoutEmpty takes a map out of an object if it has no keys.
func withoutEmpty(object kube.Content, keys ...string) kube.Content {
	if len(kube.Map(object, keys...)) > 0 {
		return object
	}
	return with(object, nil, keys...)
}
