package kube

import (
	"maps"
	"slices"
	"strings"
)

// Pairs are labels or annotations, which a label selector can match. Equal sets are equal values.
type Pairs Texts

// PairsOf takes the entries that are text and whose names have a prefix.
func PairsOf(entries Content, prefix string) Pairs {
	var pairs []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if value, isText := entries[name].(string); isText && strings.HasPrefix(name, prefix) {
			pairs = AppendTexts(pairs, name, value)
		}
	}
	return Pairs(pairs)
}

// Lookup gives a name's value, and whether it has one.
func (p Pairs) Lookup(name string) (string, bool) {
	for rest := Texts(p); rest != ""; {
		if key, value := rest.Next(), rest.Next(); key == name {
			return value, true
		}
	}
	return "", false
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
