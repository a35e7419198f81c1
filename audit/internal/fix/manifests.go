package fix

import (
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// YAML is a fragment of a manifest, or nothing where it would hold a masked value.
func YAML(title string, content kube.Content) []result.Snippet {
	encoded, err := yaml.Marshal(content)
	if err != nil || len(content) == 0 || mask.Masked(string(encoded)) || len(encoded) > maxPaste {
		return nil
	}
	return []result.Snippet{{Title: title, Language: "yaml", Text: string(encoded)}}
}

// Nested is a fragment with one value under its keys.
func Nested(title string, value any, keys ...string) []result.Snippet {
	content := kube.Content{}
	kube.Set(content, value, keys...)
	return YAML(title, content)
}

// SyncOption is the fragment that gives an Application a sync option.
func SyncOption(option string) []result.Snippet {
	return Nested("Add to the Application", []any{option}, "spec", "syncPolicy", "syncOptions")
}

// Annotation is the fragment that gives a manifest one of Argo CD's annotations.
func Annotation(title, name, value string) []result.Snippet {
	return Nested(title, value, "metadata", "annotations", kube.ArgoCDPrefix+name)
}

// LiveLines is the fragment that, merged into Git's manifest, declares the live values at these differences.
// A list with no keys is given whole.
func LiveLines(title string, differences []diff.Difference) []result.Snippet {
	var fragment any = kube.Content{}
	for _, d := range differences {
		path := d.Path
		if item := path.UpTo(func(s diff.Step) bool { return s.IsItem && len(s.Keys) == 0 }); item != nil {
			path = item.Parent()
		}
		if path.Last().Live != nil {
			fragment = graft(fragment, path[1:])
		}
	}
	return YAML(title, kube.Map(fragment))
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
