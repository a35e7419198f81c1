package yamledit

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// removed stands for a key that a fragment deletes.
type removed struct{}

// Fragment gives the strategic merge patch that does to content what the operations do. A list with no keys is given
// whole, as nothing can be merged into it.
func Fragment(content kube.Content, ops []Op) (kube.Content, error) {
	after, err := Apply(content, ops...)
	if err != nil {
		return nil, err
	}
	var fragment any
	for _, op := range ops {
		path := op.Path
		if keyless := slices.IndexFunc(path, func(s Step) bool { return s.IsItem && len(s.Keys) == 0 }); keyless >= 0 {
			path = path[:keyless]
		}
		value, depth := Reach(after, path)
		if depth < len(path) {
			path, value = path[:depth+1], deletionOf(path[depth])
		}
		fragment = graft(fragment, path, value)
	}
	return kube.Map(fragment), nil
}

func deletionOf(step Step) any {
	if !step.IsItem {
		return removed{}
	}
	item := maps.Clone(step.Keys)
	item["$patch"] = "delete"
	return item
}

func graft(node any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	if !step.IsItem {
		entries := kube.Content{}
		maps.Copy(entries, kube.Map(node))
		entries[step.Name] = graft(entries[step.Name], path[1:], value)
		return entries
	}
	items := slices.Clone(kube.List(node))
	index := slices.IndexFunc(items, step.picks)
	if index < 0 {
		items, index = append(items, step.Keys), len(items)
	}
	items[index] = graft(items[index], path[1:], value)
	return items
}
