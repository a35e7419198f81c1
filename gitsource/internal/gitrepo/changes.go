package gitrepo

import (
	"path"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// maxChangedPaths bounds what is remembered of one commit.
const maxChangedPaths = 500

// Changes says where a commit differs from its first parent.
type Changes struct {
	// Paths holds changed files, and folders that came or went as a whole.
	Paths []string
	// Anywhere is set when the paths do not tell: there are too many, or a link has changed.
	Anywhere bool
}

// ChangesSince compares a commit with its first parent. The answer is kept, since every Application in a repository
// asks about the same commits.
func (c *Commit) ChangesSince(parent *Commit) (*Changes, error) {
	if known := c.changes.Load(); known != nil {
		return known, nil
	}
	d := differ{newer: c, older: parent}
	if err := d.compare("", c.tree, parent.tree, 0); err != nil {
		return nil, err
	}
	if d.Anywhere {
		d.Paths = nil
	}
	c.changes.Store(&d.Changes)
	return &d.Changes, nil
}

type differ struct {
	Changes
	newer, older *Commit
}

func (d *differ) compare(dir string, newTree, oldTree plumbing.Hash, depth int) error {
	newer, err := d.newer.readTree(newTree)
	if err != nil {
		return err
	}
	older, err := d.older.readTree(oldTree)
	for err == nil && !d.Anywhere && len(newer)+len(older) > 0 {
		switch {
		case len(older) == 0 || len(newer) > 0 && newer[0].Name < older[0].Name:
			d.add(dir, newer[0])
			newer = newer[1:]
			continue
		case len(newer) == 0 || newer[0].Name > older[0].Name:
			d.add(dir, older[0])
			older = older[1:]
			continue
		case newer[0] == older[0]:
		case newer[0].Mode == filemode.Dir && older[0].Mode == filemode.Dir && depth < maxTreeDepth:
			err = d.compare(path.Join(dir, newer[0].Name), newer[0].Hash, older[0].Hash, depth+1)
		default:
			d.add(dir, newer[0])
		}
		newer, older = newer[1:], older[1:]
	}
	return err
}

func (d *differ) add(dir string, entry treeEntry) {
	d.Paths = append(d.Paths, path.Join(dir, entry.Name))
	d.Anywhere = d.Anywhere || entry.Mode == filemode.Symlink || len(d.Paths) > maxChangedPaths
}
