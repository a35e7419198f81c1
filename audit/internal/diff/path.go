package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Step is one node on the way down an object, with what each side has there.
type Step struct {
	// Name is the field's, or empty for the root and for a list's item.
	Name   string
	IsItem bool
	// SetInGit says that Git has the node, if only as null or an empty value.
	SetInGit bool
	// GitIndex and LiveIndex place an item, and are -1 on a side that lacks it.
	GitIndex, LiveIndex int
	// Keys are the item's fields that identify it. With none it is known by its value or its place.
	Keys      []string
	Git, Live any
	Schema    *Schema

	counterparts *counterparts
}

// Value is live's, or else Git's.
func (s Step) Value() any {
	if s.Live != nil {
		return s.Live
	}
	return s.Git
}

// IsList reports whether the node is a list.
func (s Step) IsList() bool {
	_, isList := s.Value().([]any)
	return isList
}

// AppliedWhole reports whether server-side apply owns and replaces the node as one value.
func (s Step) AppliedWhole() bool {
	known := s.Schema.orUnknown()
	return known.Atomic || (s.IsList() && len(known.Keys) == 0 && !known.Set)
}

// KeyValue gives one of an item's keys, or the key's default.
func (s Step) KeyValue(item any, key string) any {
	if value := kube.Get(item, key); value != nil && value != "" {
		return value
	}
	return s.Schema.Child(key).orUnknown().Default
}

func (s Step) label() string {
	if len(s.Keys) == 0 {
		if s.LiveIndex >= 0 {
			return strconv.Itoa(s.LiveIndex)
		}
		return strconv.Itoa(s.GitIndex)
	}
	var parts []string
	for _, key := range s.Keys {
		value := s.KeyValue(s.Value(), key)
		if value != nil && (len(parts) == 0 || !Equal(value, s.Schema.Child(key).orUnknown().Default)) {
			parts = append(parts, fmt.Sprint(value))
		}
	}
	return strings.Join(parts, "/")
}

// Path leads from the root, which is its first Step, to a node.
type Path []Step

// Last is the node itself.
func (p Path) Last() Step { return p[len(p)-1] }

// Parent is the path without its last Step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// String names items by their keys: spec.containers[web].env[LOG_LEVEL].
func (p Path) String() string { return p.join(Step.label) }

// Shape leaves the items' keys out: spec.containers[].env[].
func (p Path) Shape() string { return p.join(func(Step) string { return "" }) }

func (p Path) join(label func(Step) string) string {
	var text strings.Builder
	for depth, step := range p[1:] {
		switch {
		case step.IsItem:
			text.WriteString("[" + label(step) + "]")
		case depth > 0:
			text.WriteString("." + step.Name)
		default:
			text.WriteString(step.Name)
		}
	}
	return text.String()
}

// Pointer is an RFC 6901 pointer into live or, where live lacks the node, into Git's object.
func (p Path) Pointer() string {
	if p.Last().Live == nil {
		return p.GitPointer()
	}
	return p.LivePointer()
}

// GitPointer points into Git's object.
func (p Path) GitPointer() string { return p.pointer(func(s Step) int { return s.GitIndex }) }

// LivePointer points into the live object.
func (p Path) LivePointer() string { return p.pointer(func(s Step) int { return s.LiveIndex }) }

func (p Path) pointer(index func(Step) int) string {
	var text strings.Builder
	text.Grow(16 * len(p))
	for _, step := range p[1:] {
		if text.WriteByte('/'); step.IsItem {
			text.WriteString(strconv.Itoa(index(step)))
		} else {
			text.WriteString(EscapePointer(step.Name))
		}
	}
	return text.String()
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// EscapePointer makes a field's name one token of a pointer.
func EscapePointer(name string) string { return pointerEscaper.Replace(name) }

// Under reports whether the path starts with these fields.
func (p Path) Under(names ...string) bool {
	return len(p) > len(names) && slices.EqualFunc(p[1:len(names)+1], names, func(s Step, name string) bool { return s.Name == name })
}

// UpTo cuts the path after the first Step below the root that matches, or gives nil.
func (p Path) UpTo(matches func(Step) bool) Path {
	if found := slices.IndexFunc(p[1:], matches); found >= 0 {
		return p[:found+2]
	}
	return nil
}

// Equal compares two decoded JSON values exactly, but for 1 against 1.0.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case kube.Content:
		b, isMap := b.(kube.Content)
		if !isMap || len(a) != len(b) {
			return false
		}
		for name, value := range a {
			if other, has := b[name]; !has || !Equal(value, other) {
				return false
			}
		}
		return true
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, Equal)
	case int64:
		return b == a || b == float64(a)
	case float64:
		whole, isWhole := b.(int64)
		return b == a || (isWhole && float64(whole) == a)
	}
	return a == b
}
