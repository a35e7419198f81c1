package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
)

// Commit is a commit whose files are all here.
type Commit struct {
	Subject string
	// Time is when it was committed, in UTC.
	Time time.Time

	hash, tree, parent plumbing.Hash
	pool               *Pool
	pack               *pack
	changes            atomic.Pointer[Changes]
}

func newCommit(from *object.Commit, pool *Pool, in *pack) *Commit {
	subject, _, _ := strings.Cut(strings.TrimSpace(from.Message), "\n")
	commit := &Commit{
		Subject: strings.Clone(strings.TrimSpace(subject)),
		Time:    from.Committer.When.UTC(),
		hash:    from.Hash,
		tree:    from.TreeHash,
		pool:    pool,
		pack:    in,
	}
	if len(from.ParentHashes) > 0 {
		commit.parent = from.ParentHashes[0]
	}
	return commit
}

// SHA is the commit's full hash.
func (c *Commit) SHA() string { return c.hash.String() }

type treeEntry = object.TreeEntry

// readTree gives a tree's entries, sorted by name.
func (c *Commit) readTree(hash plumbing.Hash) ([]treeEntry, error) {
	if entries, ok := c.pool.trees.Get(hash); ok {
		return entries, nil
	}
	c.pool.reading.Lock()
	defer c.pool.reading.Unlock()
	found, err := object.GetTree(c.pack, hash)
	if err != nil {
		return nil, c.unreadable(err)
	}
	// Git would not check these out.
	entries := slices.DeleteFunc(found.Entries, func(entry treeEntry) bool {
		return entry.Name == "." || !fs.ValidPath(entry.Name) || strings.Contains(entry.Name, "/")
	})
	slices.SortFunc(entries, func(a, b treeEntry) int { return cmp.Compare(a.Name, b.Name) })
	joinNames(entries)
	c.pool.trees.Put(hash, entries, int64(len(entries))+1)
	return entries, nil
}

// joinNames leaves the collector one allocation to visit for each tree, and not one for each file.
func joinNames(entries []treeEntry) {
	var joined strings.Builder
	for _, entry := range entries {
		joined.WriteString(entry.Name)
	}
	rest := joined.String()
	for i, entry := range entries {
		entries[i].Name, rest = rest[:len(entry.Name)], rest[len(entry.Name):]
	}
}

func findEntry(entries []treeEntry, name string) (treeEntry, bool) {
	i, ok := slices.BinarySearchFunc(entries, name, func(entry treeEntry, name string) int { return cmp.Compare(entry.Name, name) })
	if !ok {
		return treeEntry{}, false
	}
	return entries[i], true
}

func (c *Commit) readBlob(entry treeEntry) ([]byte, error) {
	c.pool.reading.Lock()
	defer c.pool.reading.Unlock()
	blob, err := c.pack.EncodedObject(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return nil, c.unreadable(err)
	}
	if blob.Size() > tree.MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", entry.Name, tree.MaxFileSize>>20)
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, c.unreadable(err)
	}
	data := make([]byte, blob.Size())
	_, err = io.ReadFull(reader, data)
	if err := errors.Join(err, reader.Close()); err != nil {
		return nil, c.unreadable(err)
	}
	return data, nil
}

// unreadable also drops a fetched pack that has been damaged, so that the next run fetches it again.
func (c *Commit) unreadable(err error) error {
	if c.pack.dir != "" {
		_ = discard(c.pack.dir)
	}
	return job.Unavailable("the copy of commit %s is incomplete or damaged: %w", c.hash, err)
}

func kindOf(entry treeEntry) job.Kind {
	switch entry.Mode {
	case filemode.Dir, filemode.Submodule:
		return job.Dir
	case filemode.Symlink:
		return job.Link
	default:
		return job.File
	}
}
