package gitrepo

import (
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
)

// objectCache stands in for go-git's own, whose linked list of small files every collection has to walk.
type objectCache struct {
	recent memo.Recent[plumbing.Hash, plumbing.EncodedObject]
}

// objectOverhead is about what keeping an object takes, beside its content.
const objectOverhead = 256

func (c *objectCache) Put(object plumbing.EncodedObject) {
	if object.Size() <= c.recent.Limit {
		c.recent.Put(object.Hash(), object, object.Size()+objectOverhead)
	}
}

func (c *objectCache) Get(hash plumbing.Hash) (plumbing.EncodedObject, bool) {
	return c.recent.Get(hash)
}

func (c *objectCache) Clear() { c.recent.Clear() }
