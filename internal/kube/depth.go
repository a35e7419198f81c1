package kube

import (
	"bytes"
	"fmt"
)

// MaxDepth limits how deep an object is read. The deepest CRDs nest about 60 levels, and the API server allows 10,000.
const MaxDepth = 500

// cutKey marks an object that lost what was too deep. It is stored with the object.
const cutKey = "driftauditCut"

// ErrTooDeep is why an Object that is Cut cannot be audited.
var ErrTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)

// mayBeTooDeep spares most objects a walk.
func mayBeTooDeep(encoded []byte) bool {
	return bytes.Count(encoded, []byte("{"))+bytes.Count(encoded, []byte("[")) > MaxDepth
}

// cutBelow empties the maps and lists that lie so many levels down, and reports whether they held anything.
func cutBelow(node any, levels int) (cut bool) {
	switch node := node.(type) {
	case Content:
		if levels == 0 {
			defer clear(node)
			return len(node) > 0
		}
		for _, child := range node {
			cut = cutBelow(child, levels-1) || cut
		}
	case []any:
		if levels == 0 {
			defer clear(node)
			return len(node) > 0
		}
		for _, item := range node {
			cut = cutBelow(item, levels-1) || cut
		}
	}
	return cut
}
