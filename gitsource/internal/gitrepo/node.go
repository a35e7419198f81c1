package gitrepo

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/tree"
)

const lfsPointer = "version https://git-lfs.github.com/spec/"

// Checkout is a commit seen as files. Nothing is read, and no submodule fetched, until it is asked for.
type Checkout struct {
	Commit   *Commit
	Endpoint *access.Endpoint
	// Locate finds a submodule's repository. Without it submodules are empty folders.
	Locate func(url string, parent *access.Endpoint) (*access.Endpoint, error)
}

// Root is the top folder.
func (c *Checkout) Root() tree.Node {
	return &node{checkout: c, entry: treeEntry{Mode: filemode.Dir, Hash: c.Commit.tree}}
}

type node struct {
	checkout *Checkout
	parent   *node
	entry    treeEntry
}

func (n *node) Kind() job.Kind { return kindOf(n.entry) }

func (n *node) ID() string {
	if n.checkout.Endpoint.UsesLFS() {
		return "lfs " + n.entry.Hash.String()
	}
	return n.entry.Hash.String()
}

func (n *node) path() string {
	if n.parent == nil {
		return ""
	}
	return path.Join(n.parent.path(), n.entry.Name)
}

func (n *node) Data() ([]byte, error) {
	data, err := n.checkout.Commit.readBlob(n.entry)
	if n.checkout.Endpoint.UsesLFS() && bytes.HasPrefix(data, []byte(lfsPointer)) {
		return nil, job.Unavailable("%s is kept in Git LFS, which is not supported", n.path())
	}
	return data, err
}

func (n *node) Entries(ctx context.Context) ([]job.Entry, error) {
	_, entries, err := n.open(ctx)
	listing := make([]job.Entry, len(entries))
	for i, entry := range entries {
		listing[i] = job.Entry{Name: entry.Name, Kind: kindOf(entry)}
	}
	return listing, err
}

func (n *node) Child(ctx context.Context, name string) (tree.Node, error) {
	folder, entries, err := n.open(ctx)
	if entry, ok := findEntry(entries, name); ok {
		return &node{checkout: folder.checkout, parent: folder, entry: entry}, nil
	}
	return nil, err
}

// open reads a folder. For a submodule it also gives the top of the other repository.
func (n *node) open(ctx context.Context) (*node, []treeEntry, error) {
	if n.entry.Mode != filemode.Submodule {
		entries, err := n.checkout.Commit.readTree(n.entry.Hash)
		return n, entries, err
	}
	inner, err := n.submodule(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("the submodule %s: %w", n.path(), err)
	}
	if inner == nil {
		return n, nil, nil
	}
	top := &node{checkout: inner, entry: treeEntry{Mode: filemode.Dir, Hash: inner.Commit.tree}}
	return top.open(ctx)
}

func (n *node) submodule(ctx context.Context) (*Checkout, error) {
	outer := n.checkout
	if outer.Locate == nil {
		return nil, nil
	}
	address, err := outer.submoduleURL(n.path())
	if address == "" || err != nil {
		return nil, err
	}
	endpoint, err := outer.Locate(address, outer.Endpoint)
	if err != nil {
		return nil, err
	}
	repository, err := outer.Commit.pool.Open(endpoint)
	if err != nil {
		return nil, err
	}
	commit, err := repository.obtain(ctx, n.entry.Hash, 1)
	return &Checkout{Commit: commit, Endpoint: endpoint, Locate: outer.Locate}, err
}

func (c *Checkout) submoduleURL(folder string) (string, error) {
	entries, err := c.Commit.readTree(c.Commit.tree)
	entry, ok := findEntry(entries, ".gitmodules")
	if !ok {
		return "", err
	}
	data, err := c.Commit.readBlob(entry)
	if err != nil {
		return "", err
	}
	modules := config.New()
	if config.NewDecoder(bytes.NewReader(data)).Decode(modules) != nil {
		return "", fmt.Errorf("%s cannot be parsed", entry.Name)
	}
	for _, module := range modules.Section("submodule").Subsections {
		if path.Clean(module.Option("path")) == folder && module.Option("update") != "none" {
			return resolveRelative(c.Endpoint.Given, module.Option("url")), nil
		}
	}
	return "", nil
}

// resolveRelative reads a submodule's URL that starts with ./ or ../ from its parent's. It never climbs into the host.
func resolveRelative(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	if scheme, rest, ok := strings.Cut(parent, "://"); ok {
		host, folder, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + path.Join("/", folder, address)
	}
	host, folder, _ := strings.Cut(parent, ":")
	if path.IsAbs(folder) {
		return host + ":" + path.Join(folder, address)
	}
	return host + ":" + path.Join("/", folder, address)[1:]
}
