package fix

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Nothing stands where an edit would do harm.
type Nothing struct{}

func (Nothing) snippets(Site) []result.Snippet { return nil }

// TeachManager tells driftaudit's own config that some fields are a controller's job.
type TeachManager struct {
	Name   string
	Fields []diff.Difference
}

// Paths are the fields' paths, for any item of a list.
func (t TeachManager) Paths() []string {
	var paths []string
	for _, d := range t.Fields {
		path := d.Path.String()
		if item := d.Path.Last(); item.IsItem && len(item.Keys) == 0 {
			path = d.Path.Parent().String()
		}
		paths = append(paths, path)
	}
	return slices.Compact(paths)
}

func (t TeachManager) snippets(Site) []result.Snippet {
	var paths []any
	for _, path := range t.Paths() {
		paths = append(paths, path)
	}
	return fragment("In driftaudit's config", kube.Content{"managers": []any{kube.Content{"name": t.Name, "class": "operator", "paths": paths}}})
}
