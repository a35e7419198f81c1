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
	var picked []Path
	for _, d := range Compare(git, live, schema) {
		if !slices.ContainsFunc(d.Path, func(s Step) bool { return s.IsItem && s.GitIndex < 0 }) && !d.Path.Last().IsItem && picks(d) {
			picked = append(picked, d.Path)
		}
	}
	if len(picked) == 0 {
		return git
	}
	return kube.Map(evened(git, picked, 1))
}

// evened copies a node once for all the paths through it. They are in Compare's order, and their steps at depth are its children.
func evened(node any, paths []Path, depth int) any {
	items, entries := slices.Clone(kube.List(node)), kube.Content{}
	maps.Copy(entries, kube.Map(node))
	isList := paths[0][depth].IsItem
	for len(paths) > 0 {
		step, count := paths[0][depth], 1
		isLast := len(paths[0]) == depth+1
		for !isLast && count < len(paths) && len(paths[count]) > depth+1 && paths[count][depth].isAt(step) {
			count++
		}
		switch value, has := kube.Map(paths[0][depth-1].Live)[step.Name]; {
		case isList:
			items[step.GitIndex] = evened(items[step.GitIndex], paths[:count], depth+1)
		case !isLast:
			entries[step.Name] = evened(entries[step.Name], paths[:count], depth+1)
		case has:
			entries[step.Name] = value
		default:
			delete(entries, step.Name)
		}
		paths = paths[count:]
	}
	if isList {
		return items
	}
	return entries
}

func (s Step) isAt(other Step) bool { return s.Name == other.Name && s.GitIndex == other.GitIndex }

// Reorders reports whether two other versions of a list have their common items in different orders.
func (d Difference) Reorders(one, other any) bool {
	c := comparison{path: slices.Clone(d.Path)}
	last := &c.path[len(c.path)-1]
	last.Git, last.Live = one, other
	c.node(nil)
	return slices.ContainsFunc(c.found, func(found Difference) bool { return found.Kind == Reordered && len(found.Path) == len(d.Path) })
}
