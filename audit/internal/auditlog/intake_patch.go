package auditlog

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const maxMentions = 200

// mentionsOf keeps a patch's field names and none of its values.
func mentionsOf(patch []byte) []string {
	var decoded any
	if json.Unmarshal(patch, &decoded) != nil {
		return nil
	}
	names := map[string]bool{}
	operations := kube.List(decoded)
	if operations == nil {
		addNames(names, decoded)
	}
	for _, operation := range operations {
		if kube.Get(operation, "from") != nil || kube.Get(operation, "path") == nil {
			return nil
		}
		for token := range strings.SplitSeq(kube.String(operation, "path"), "/") {
			names[strings.NewReplacer("~1", "/", "~0", "~").Replace(token)] = true
		}
		addNames(names, kube.Get(operation, "value"))
	}
	// Google's entry cannot hold a bare list, and how it wraps a JSON patch is not documented.
	if len(names) > maxMentions || operations == nil && names["op"] && names["path"] {
		return nil
	}
	if delete(names, "@type"); len(names) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(names))
}

func addNames(names map[string]bool, node any) {
	for name, child := range kube.Map(node) {
		names[name] = true
		addNames(names, child)
	}
	for _, item := range kube.List(node) {
		addNames(names, item)
	}
}
