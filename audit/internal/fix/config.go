package fix

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
)

// Nothing stands where an edit would do harm.
type Nothing struct{}

func (Nothing) snippets() []result.Snippet { return nil }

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

func (t TeachManager) snippets() []result.Snippet {
	type manager struct {
		Name  string   `json:"name"`
		Class string   `json:"class"`
		Paths []string `json:"paths"`
	}
	return nested("In driftaudit's config", []manager{{t.Name, "operator", t.Paths()}}, "managers")
}
