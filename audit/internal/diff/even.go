package diff

import (
	"maps"
	"slices"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// notInTemplates are in the tables of defaults, but filled in for a Pod alone, or only by way of another field.
var notInTemplates = []string{
	"serviceAccount", "serviceAccountName", "enableServiceLinks", "preemptionPolicy", "priority", "priorityClassName",
	"nodeName", "overhead", "imagePullSecrets", "hostPort", "emptyDir", "ingressClassName",
}

// HasDefault reports whether the server gives the field some value where an object leaves it out.
func (d Difference) HasDefault() bool {
	last := d.Path.Last()
	if d.IsWhole() || last.IsItem || slices.Contains(notInTemplates, last.Name) {
		return false
	}
	holder := d.Path.Parent().Last().Schema.orUnknown().Type
	inTable := slices.ContainsFunc(defaultTables, func(table defaultsByType) bool { return table[holder][last.Name] != nil })
	return inTable || last.Schema.orUnknown().Default != nil
}

// Evened gives git with the live value, or its absence, at each of its differences that is picked. Items stay as they
// are. It copies only what it changes.
func Evened(git, live kube.Content, schema *Schema, picks func(Difference) bool) kube.Content {
	for _, d := range Compare(git, live, schema) {
		if !slices.ContainsFunc(d.Path, func(s Step) bool { return s.IsItem && s.GitIndex < 0 }) && !d.Path.Last().IsItem && picks(d) {
			git = kube.Map(withValue(git, d.Path[1:], kube.Map(d.Path.Parent().Last().Live)))
		}
	}
	return git
}

// withValue gives a field the value that it has in holder, or takes it out.
func withValue(node any, below Path, holder kube.Content) any {
	step := below[0]
	if step.IsItem {
		items := slices.Clone(kube.List(node))
		items[step.GitIndex] = withValue(items[step.GitIndex], below[1:], holder)
		return items
	}
	entries := kube.Content{}
	maps.Copy(entries, kube.Map(node))
	switch value, has := holder[step.Name]; {
	case len(below) > 1:
		entries[step.Name] = withValue(entries[step.Name], below[1:], holder)
	case has:
		entries[step.Name] = value
	default:
		delete(entries, step.Name)
	}
	return entries
}

// Reorders reports whether two other versions of a list have their common items in different orders.
func (d Difference) Reorders(one, other any) bool {
	c := comparison{path: slices.Clone(d.Path)}
	last := &c.path[len(c.path)-1]
	last.Git, last.Live = one, other
	c.node(nil)
	return slices.ContainsFunc(c.found, func(found Difference) bool { return found.Kind == Reordered && len(found.Path) == len(d.Path) })
}
