package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// PathInGit leads to a node in Git's manifest. An item is known by its key only where a patch would merge by it.
func PathInGit(path diff.Path) yamledit.Path {
	steps := make(yamledit.Path, len(path)-1)
	for i, step := range path[1:] {
		if steps[i].Name = step.Name; !step.IsItem {
			continue
		}
		steps[i] = yamledit.Item(step.GitIndex)
		if list := path[i].Schema; list == nil || !list.Merged || step.Git == nil {
			continue
		}
		for _, key := range step.Keys {
			if value := kube.Get(step.Git, key); value != nil {
				steps[i].Keys = withEntry(steps[i].Keys, key, value)
			}
		}
	}
	return steps
}

func withEntry(entries kube.Content, name string, value any) kube.Content {
	if entries == nil {
		entries = kube.Content{}
	}
	entries[name] = value
	return entries
}

// declarations are the operations that give Git the live side of some differences of one object.
func declarations(fields []diff.Difference) []yamledit.Op {
	if len(fields) == 0 || len(fields) > maxFields || fields[0].IsWhole() {
		return nil
	}
	fields = slices.Clone(fields)
	// Inner nodes come first, and removals from the back, so that no operation moves what a later one points at.
	slices.SortStableFunc(fields, func(a, b diff.Difference) int {
		if a.Kind == diff.OnlyGit && b.Kind == diff.OnlyGit {
			return cmp.Or(reach(b)-reach(a), b.Path.Last().GitIndex-a.Path.Last().GitIndex)
		}
		return cmp.Or(reach(b)-reach(a), turnOf[a.Kind]-turnOf[b.Kind])
	})
	var ops []yamledit.Op
	manifest := fields[0].Path[0].Git
	for _, field := range fields {
		op := declaration(field, manifest)
		next, err := yamledit.Apply(manifest, op)
		if err != nil {
			return nil
		}
		manifest, ops = next, append(ops, op)
	}
	return ops
}

var turnOf = map[diff.Kind]int{diff.OnlyGit: 1, diff.OnlyLive: 2, diff.Reordered: 3}

// reach is the depth at which a difference changes the manifest.
func reach(d diff.Difference) int {
	if d.Kind == diff.Reordered {
		return len(d.Path) + 1
	}
	return len(d.Path)
}

func declaration(d diff.Difference, manifest any) yamledit.Op {
	path, last := PathInGit(d.Path), d.Path.Last()
	switch {
	case d.Kind == diff.Reordered:
		return yamledit.Op{Path: path, Value: inOrderOf(kube.List(last.Live), kube.List(yamledit.Get(manifest, path)))}
	case last.Live == nil:
		// What holds nothing else goes too, where the cluster lacks it.
		for len(path) > 1 && d.Path[len(path)-1].Live == nil && holdsOne(yamledit.Get(manifest, path[:len(path)-1])) {
			path = path[:len(path)-1]
		}
		return yamledit.Op{Verb: yamledit.Remove, Path: path}
	case last.IsItem && last.Git == nil:
		return insertion(d.Path, kube.List(yamledit.Get(manifest, path[:len(path)-1])))
	}
	return yamledit.Op{Path: path, Value: last.Live}
}

func holdsOne(node any) bool { return len(kube.Map(node))+len(kube.List(node)) == 1 }

// insertion puts a live item among Git's, after the one that it follows in the cluster.
func insertion(at diff.Path, items []any) yamledit.Op {
	path, item, list := PathInGit(at), at.Last(), at.Parent().Last()
	added := &path[len(path)-1]
	added.Index = 0
	for _, earlier := range slices.Backward(kube.List(list.Live)[:item.LiveIndex]) {
		if added.Index = 1 + slices.IndexFunc(items, func(written any) bool { return isStoredAs(written, earlier) }); added.Index > 0 {
			break
		}
	}
	if added.Index == 0 && item.LiveIndex > 0 {
		added.Index = min(item.LiveIndex, len(items))
	}
	value := item.Live
	if list.Schema != nil && list.Schema.Merged && len(item.Keys) > 0 {
		added.Keys = kube.Content{item.Keys[0]: kube.Get(value, item.Keys[0])}
		value = withoutDefaults(at, path)
	}
	return yamledit.Op{Verb: yamledit.Insert, Path: path, Value: value}
}

// withoutDefaults leaves out of a live item what the server would fill in: what is no difference once it is left out.
func withoutDefaults(at diff.Path, path yamledit.Path) any {
	root, item := at[0], at.Last().Live
	kept := maps.Clone(kube.Map(item))
	for _, name := range []string{"imagePullPolicy", "terminationMessagePath", "terminationMessagePolicy", "resources", "protocol"} {
		value, has := kept[name]
		if !has {
			continue
		}
		delete(kept, name)
		manifest, err := yamledit.Apply(root.Git, yamledit.Op{Verb: yamledit.Insert, Path: path, Value: kept})
		matters := func(d diff.Difference) bool {
			return d.Nature != diff.Default && d.Nature != diff.Empty && within(d.Path.LivePointer(), at.LivePointer())
		}
		if err != nil || slices.ContainsFunc(diff.Compare(kube.Map(manifest), kube.Map(root.Live), root.Schema), matters) {
			kept[name] = value
		}
	}
	return kept
}

// isStoredAs reports whether a live item is the one that Git has: of its name, or with all of its values.
func isStoredAs(written, stored any) bool {
	if name := kube.String(written, "name"); name != "" && name == kube.String(stored, "name") {
		return true
	}
	for key, value := range kube.Map(written) {
		if kube.Map(value) == nil && kube.List(value) == nil && !diff.Equal(value, kube.Get(stored, key)) {
			return false
		}
	}
	return kube.Map(written) != nil || diff.Equal(written, stored)
}

func inOrderOf(stored, written []any) []any {
	var ordered []any
	rest := slices.Clone(written)
	for _, item := range stored {
		if i := slices.IndexFunc(rest, func(candidate any) bool { return isStoredAs(candidate, item) }); i >= 0 {
			ordered = append(ordered, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return append(ordered, rest...)
}
