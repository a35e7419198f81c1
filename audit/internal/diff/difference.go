// Package diff compares a rendered object with its live one, field by field and in both directions.
// It knows Kubernetes' schemas, defaults and field ownership, and nothing of Argo CD.
package diff

import (
	"slices"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Kind says how the two sides differ at a node.
type Kind int

const (
	// Changed means that both have the node, with different values.
	Changed Kind = iota
	// OnlyLive means that Git lacks it.
	OnlyLive
	// OnlyGit means that live lacks it.
	OnlyGit
	// Reordered means that a list's common items are in another order.
	Reordered
	// Repeated means that Git has an item's key more than once. The Path leads to the last of them.
	Repeated
)

// Nature tells a real change from one that may mean nothing.
type Nature int

const (
	// RealChange is a difference in meaning.
	RealChange Nature = iota
	// Default is the value that the server gives an absent field.
	Default
	// Allocated is a value that the cluster picks, unless someone sets it.
	Allocated
	// FormerDefault was the default for an earlier state of the object, if it had one.
	FormerDefault
	// Empty is an empty or zero value against an absent one.
	Empty
	// Spelling is the same value written in another way.
	Spelling
	// Order is the same items in another order.
	Order
)

// Difference is the smallest node at which the sides differ.
type Difference struct {
	Path   Path
	Kind   Kind
	Nature Nature
}

// Whole is the difference of an object that only one side has.
func Whole(git, live kube.Content) Difference {
	if live == nil {
		return Difference{Path: Path{{Git: git, SetInGit: true}}, Kind: OnlyGit}
	}
	return Difference{Path: Path{{Live: live}}, Kind: OnlyLive}
}

// IsWhole reports whether the difference is a whole object.
func (d Difference) IsWhole() bool { return len(d.Path) == 1 }

// Git is Git's value, or nil.
func (d Difference) Git() any { return d.Path.Last().Git }

// Live is the live value, or nil.
func (d Difference) Live() any { return d.Path.Last().Live }

// Undeclared reports whether the schema has no such field.
func (d Difference) Undeclared() bool {
	last := d.Path.Last()
	return !d.IsWhole() && !last.IsItem && d.Path.Parent().Last().Schema.Drops(last.Name)
}

// ValueIn finds the same node in a third version of the object, such as last-applied or an earlier render.
func (d Difference) ValueIn(object kube.Content) any {
	if object == nil {
		return nil
	}
	var node any = object
	for depth := 1; depth < len(d.Path) && node != nil; depth++ {
		if d.Path[depth].IsItem {
			items, _ := node.([]any)
			node = findItem(d.Path[:depth+1], items)
		} else {
			node = kube.Get(node, d.Path[depth].Name)
		}
	}
	return node
}

// LiveAgreesWith reports whether applying object would have given the live value here.
func (d Difference) LiveAgreesWith(object kube.Content) bool { return d.agrees(object, d.Live()) }

// GitAgreesWith reports whether object says here what Git says.
func (d Difference) GitAgreesWith(object kube.Content) bool { return d.agrees(object, d.Git()) }

func (d Difference) agrees(object kube.Content, value any) bool {
	other := d.ValueIn(object)
	switch {
	case d.IsWhole():
		return (other == nil) == (value == nil)
	case d.Nature == Empty || d.Nature == Spelling:
		return Equal(other, value)
	}
	return same(d.Path, other, value, d.Kind == Reordered)
}

// same reports whether written, once stored at the path, would read back as stored.
func same(at Path, written, stored any, inOrder bool) bool {
	if Equal(written, stored) {
		return true
	}
	c := comparison{path: slices.Clone(at), firstOnly: true, inOrder: inOrder}
	last := &c.path[len(at)-1]
	last.Git, last.Live, last.SetInGit = written, stored, written != nil
	c.node(nil)
	return len(c.found) == 0
}
