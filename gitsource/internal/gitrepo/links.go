package gitrepo

import (
	"context"
	"fmt"
	"path"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
)

const maxTreeDepth = 256

// climb is the link in a tree that rises highest above it. Being a fact about the tree alone, it holds for every commit
// that has the tree.
type climb struct {
	height int
	link   string
}

// CheckLinks fails, as Argo CD does, if a link anywhere in the commit is absolute or leads outside it.
func (c *Commit) CheckLinks(ctx context.Context) error {
	highest, err := c.climb(ctx, c.tree, 0)
	if err == nil && highest.height > 0 {
		return tree.EscapingLink(highest.link)
	}
	return err
}

func (c *Commit) climb(ctx context.Context, hash plumbing.Hash, depth int) (climb, error) {
	if known, ok := c.pool.climbs.Get(hash); ok {
		return known, nil
	}
	if depth > maxTreeDepth {
		return climb{}, fmt.Errorf("the repository has folders more than %d deep", maxTreeDepth)
	}
	entries, err := c.readTree(hash)
	if err != nil {
		return climb{}, err
	}
	var highest climb
	for _, entry := range entries {
		var own climb
		switch entry.Mode {
		case filemode.Dir:
			own, err = c.climb(ctx, entry.Hash, depth+1)
			own.height--
		case filemode.Symlink:
			var target []byte
			target, err = c.readBlob(entry)
			own.height = tree.Climb(string(target))
		default:
			continue
		}
		if err != nil {
			return climb{}, err
		}
		if own.height > highest.height {
			highest = climb{own.height, path.Join(entry.Name, own.link)}
		}
	}
	c.pool.climbs.Put(hash, highest, 1)
	return highest, ctx.Err()
}
