package diff

import (
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Found is what an object has at a path.
type Found struct {
	Values []any
	// ByPlace says that the path leads through a list without keys. Places shift, so every item was followed.
	ByPlace bool
}

var placeLabel = regexp.MustCompile(`^\[\d+\]`)

// Find looks up a path as Path.String wrote it, perhaps for an earlier state of the object.
func Find(object kube.Content, schema *Schema, path string) Found {
	var found Found
	found.follow(object, schema, "."+path)
	return found
}

func (f *Found) follow(node any, schema *Schema, rest string) {
	if rest == "" && node != nil {
		f.Values = append(f.Values, node)
		return
	}
	// A name may have dots in it, so the object's names are tried against the path and not the other way round.
	for name, child := range kube.Map(node) {
		if below, fits := strings.CutPrefix(rest, "."+name); fits {
			f.follow(child, schema.Child(name), below)
		}
	}
	known := schema.orUnknown()
	for _, item := range kube.List(node) {
		step := Step{IsItem: true, Keys: known.Keys, Schema: known.Element, Live: item}
		if place := placeLabel.FindString(rest); len(step.Keys) == 0 && place != "" {
			f.ByPlace = true
			f.follow(item, step.Schema, rest[len(place):])
			continue
		}
		if len(step.Keys) == 0 {
			step.Keys = nameKey
		}
		if below, fits := strings.CutPrefix(rest, "["+step.label()+"]"); fits {
			f.follow(item, step.Schema, below)
		}
	}
}
