package kube

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// Pairs are labels or annotations, which a label selector can match. Every object has some, so they are kept as one
// text, in which each name and value follows its length. Equal sets are equal texts.
type Pairs string

const lengthSize = 4

// PairsOf takes the entries that are text and whose names have a prefix.
func PairsOf(entries Content, prefix string) Pairs {
	var pairs []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if value, isText := entries[name].(string); isText && strings.HasPrefix(name, prefix) {
			pairs = appendText(appendText(pairs, name), value)
		}
	}
	return Pairs(pairs)
}

func appendText(pairs []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint32(pairs, uint32(len(text))), text...) //nolint:gosec // No object has 4 GiB.
}

func (p Pairs) next() (text string, rest Pairs) {
	end := lengthSize + binary.BigEndian.Uint32([]byte(p[:lengthSize]))
	return string(p[lengthSize:end]), p[end:]
}

// Lookup gives a name's value, and whether it has one.
func (p Pairs) Lookup(name string) (string, bool) {
	for p != "" {
		var key, value string
		key, p = p.next()
		if value, p = p.next(); key == name {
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
