package kube

import (
	"slices"
	"strings"
)

// Pairs are labels or annotations, sorted by name. A few take a fifth of the memory of a map, and every object has some.
// A label selector can match them.
type Pairs []pair

type pair struct{ name, value string }

// PairsOf takes the entries that are text and whose names have a prefix.
func PairsOf(entries Content, prefix string) Pairs {
	var pairs Pairs
	for name, value := range entries {
		if text, isText := value.(string); isText && strings.HasPrefix(name, prefix) {
			pairs = append(pairs, pair{name, text})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.name, b.name) })
	return pairs
}

// Lookup gives a name's value, and whether it has one.
func (p Pairs) Lookup(name string) (string, bool) {
	at, has := slices.BinarySearchFunc(p, name, func(entry pair, name string) int { return strings.Compare(entry.name, name) })
	if !has {
		return "", false
	}
	return p[at].value, true
}

// Get gives a name's value, or "".
func (p Pairs) Get(name string) string {
	value, _ := p.Lookup(name)
	return value
}

// Has reports whether the name is there.
func (p Pairs) Has(name string) bool {
	_, has := p.Lookup(name)
	return has
}
