package fix

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Annotate sets annotations on an object's manifest in Git.
type Annotate struct {
	Title       string
	Object      kube.Key
	Annotations map[string]string
}

// SetSyncOptions gives one manifest its own sync options.
func SetSyncOptions(title string, object kube.Key, options string) Annotate {
	return Annotate{Title: title, Object: object, Annotations: map[string]string{kube.ArgoCDPrefix + "sync-options": options}}
}

func (a Annotate) snippets() []result.Snippet {
	return nested(a.Title, a.Annotations, "metadata", "annotations")
}

// Declare writes the live values of some fields into an object's manifest in Git.
type Declare struct {
	Title  string
	Object kube.Key
	Fields []diff.Difference
}

// snippets gives a list with no keys whole, as nothing else can be merged into it.
func (d Declare) snippets() []result.Snippet {
	if len(d.Fields) > mostPastedFields {
		return nil
	}
	var declared any = kube.Content{}
	for _, field := range d.Fields {
		path := field.Path
		if item := path.UpTo(func(s diff.Step) bool { return s.IsItem && len(s.Keys) == 0 }); item != nil {
			path = item.Parent()
		}
		// Of a text with several lines, a report shows only those that differ.
		if last := path.Last(); last.Git != nil && diff.HasLines(last.Live) {
			return nil
		}
		if path.Last().Live != nil {
			declared = graft(declared, path[1:])
		}
	}
	return fragment(d.Title, kube.Map(declared))
}

func graft(node any, path diff.Path) any {
	step := path[0]
	below := func(child any) any {
		if len(path) == 1 {
			return step.Live
		}
		return graft(child, path[1:])
	}
	if !step.IsItem {
		entries := kube.Content{}
		maps.Copy(entries, kube.Map(node))
		entries[step.Name] = below(entries[step.Name])
		return entries
	}
	items := slices.Clone(kube.List(node))
	place := slices.IndexFunc(items, func(item any) bool {
		return !slices.ContainsFunc(step.Keys, func(key string) bool { return !diff.Equal(kube.Get(item, key), kube.Get(step.Live, key)) })
	})
	if place < 0 {
		keys := kube.Content{}
		for _, key := range step.Keys {
			keys[key] = kube.Get(step.Live, key)
		}
		items, place = append(items, keys), len(items)
	}
	items[place] = below(items[place])
	return items
}
