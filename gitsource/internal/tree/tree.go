// Package tree finds paths in read-only trees of files, and never leaves them.
package tree

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// MaxFileSize is the most that is read of one file.
const MaxFileSize = 64 << 20

const maxLinks, usualDepth = 40, 8

// Node is a file, folder or link.
type Node interface {
	Kind() job.Kind
	// ID differs between files whose content differs.
	ID() string
	// Data is a file's content or a link's target.
	Data() ([]byte, error)
	// Entries lists a folder, sorted by name.
	Entries(context.Context) ([]job.Entry, error)
	// Child is nil when a folder has no such entry.
	Child(ctx context.Context, name string) (Node, error)
}

// Find follows name from root, and gives the node with its real path. The node is nil when nothing is there.
func Find(ctx context.Context, root Node, name string) (Node, string, error) {
	nodes, names := append(make([]Node, 0, usualDepth), root), append(make([]string, 0, usualDepth), ".")
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		part, last := rest[0], len(nodes)-1
		rest = rest[1:]
		switch {
		case nodes[last].Kind() != job.Dir:
			return nil, "", nil
		case part == "" || part == ".":
			continue
		case part == ".." && last == 0:
			return nil, "", errOutside(name)
		case part == "..":
			nodes, names = nodes[:last], names[:last]
			continue
		}
		child, err := nodes[last].Child(ctx, part)
		if child == nil || err != nil {
			return nil, "", err
		}
		if child.Kind() != job.Link {
			nodes, names = append(nodes, child), append(names, part)
			continue
		}
		links++
		if rest, err = follow(child, name, rest, links); err != nil {
			return nil, "", err
		}
	}
	return nodes[len(nodes)-1], path.Join(names...), nil
}

func follow(link Node, name string, rest []string, links int) ([]string, error) {
	target, err := link.Data()
	switch {
	case err != nil:
		return nil, err
	case links > maxLinks:
		return nil, fmt.Errorf("%s is a loop of links", name)
	case path.IsAbs(string(target)):
		return nil, errOutside(name)
	}
	return append(strings.Split(string(target), "/"), rest...), nil
}

func errOutside(name string) error { return fmt.Errorf("%s leads outside the repository", name) }

// Unbounded is the Climb of an absolute link.
const Unbounded = 1 << 20

// Climb says how many folders a link's target rises above the link's own.
func Climb(target string) int {
	if path.IsAbs(target) {
		return Unbounded
	}
	climb := 0
	for part := range strings.SplitSeq(path.Clean(target), "/") {
		if part == ".." {
			climb++
		}
	}
	return climb
}

// EscapingLink is the error for a tree that Argo CD refuses as a whole.
func EscapingLink(name string) error {
	return fmt.Errorf("the link %s leads outside the repository", name)
}
