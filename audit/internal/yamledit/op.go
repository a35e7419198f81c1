// Package yamledit changes a manifest or a values file. One list of operations applies to decoded content and to a
// file's text, where it keeps comments, order and layout.
package yamledit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Step is a mapping's key, or a list's item.
type Step struct {
	Name   string `json:"name,omitempty"`
	IsItem bool   `json:"isItem,omitempty"`
	Index  int    `json:"index,omitempty"`
	// Keys pick the item in a list that Kubernetes merges by key. Without them, Index does.
	Keys kube.Content `json:"keys,omitempty"`
}

// Path leads down from a document's root.
type Path []Step

// Fields is a path through mappings alone.
func Fields(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i].Name = name
	}
	return path
}

// Item is a list's item by its place.
func Item(index int) Step { return Step{IsItem: true, Index: index} }

// Then gives a longer path, which shares nothing with this one.
func (p Path) Then(steps ...Step) Path { return slices.Concat(p, steps) }

// String is such as spec.containers[web].args[0].
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case !step.IsItem:
			text.WriteString("." + step.Name)
		case len(step.Keys) == 0:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		default:
			var values []string
			for _, key := range slices.Sorted(maps.Keys(step.Keys)) {
				values = append(values, fmt.Sprint(step.Keys[key]))
			}
			text.WriteString("[" + strings.Join(values, "/") + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Verb is what an operation does.
type Verb int

const (
	// Set gives a node a value, and makes the mappings on the way to it.
	Set Verb = iota
	// Remove takes a node out.
	Remove
	// Insert adds an item at its Index, or at the end of a list that is shorter. It makes the list if there is none.
	Insert
)

// Op is one change.
type Op struct {
	Verb  Verb
	Path  Path
	Value any
}

// Append adds an item at the end of a list.
func Append(list Path, value any) Op {
	const end = 1 << 30
	return Op{Verb: Insert, Path: list.Then(Item(end)), Value: value}
}

// Under moves operations below a node.
func Under(prefix Path, ops []Op) []Op {
	moved := slices.Clone(ops)
	for i := range moved {
		moved[i].Path = prefix.Then(moved[i].Path...)
	}
	return moved
}

// among finds the step's item, or gives -1. Of two items with one key, the last counts.
func (s Step) among(items []any) int {
	for i, item := range slices.Backward(items) {
		if len(s.Keys) > 0 && s.picks(item) {
			return i
		}
	}
	if s.Index < 0 || s.Index >= len(items) {
		return -1
	}
	// A template's item may get its key from an action.
	for key := range s.Keys {
		if !strings.Contains(kube.String(items[s.Index], key), actionMark) {
			return -1
		}
	}
	return s.Index
}

func (s Step) picks(item any) bool {
	for key, value := range s.Keys {
		if !diff.Equal(kube.Get(item, key), value) {
			return false
		}
	}
	return true
}

// Reach follows a path as far as it leads, and gives the node there and the number of steps taken.
func Reach(node any, path Path) (any, int) {
	for depth, step := range path {
		child, has := kube.Map(node)[step.Name]
		if step.IsItem {
			index := step.among(kube.List(node))
			if has = index >= 0; has {
				child = kube.List(node)[index]
			}
		}
		if !has {
			return node, depth
		}
		node = child
	}
	return node, len(path)
}

// Get gives the node at a path, or nil.
func Get(node any, path Path) any {
	if found, depth := Reach(node, path); depth == len(path) {
		return found
	}
	return nil
}

// Apply gives content after the operations, and leaves what it is given unchanged.
func Apply(content any, ops ...Op) (any, error) {
	for _, op := range ops {
		var found bool
		if content, found = op.onto(content, op.Path); !found {
			return nil, fmt.Errorf("there is no %s", op.Path)
		}
	}
	return content, nil
}

func (op Op) onto(node any, path Path) (changed any, found bool) {
	if len(path) == 0 {
		return op.Value, true
	}
	step, isLast := path[0], len(path) == 1
	if !step.IsItem {
		entries := kube.Content{}
		maps.Copy(entries, kube.Map(node))
		if _, found = entries[step.Name]; isLast && op.Verb == Remove {
			delete(entries, step.Name)
			return entries, found
		}
		entries[step.Name], found = op.onto(entries[step.Name], path[1:])
		return entries, found
	}
	items := slices.Clone(kube.List(node))
	switch index := step.among(items); {
	case isLast && op.Verb == Insert:
		return slices.Insert(items, min(step.Index, len(items)), op.Value), true
	case index < 0:
		return nil, false
	case isLast && op.Verb == Remove:
		return slices.Delete(items, index, index+1), true
	default:
		items[index], found = op.onto(items[index], path[1:])
		return items, found
	}
}
