package tree

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// MaxArchiveSize bounds a chart or an artifact, packed or unpacked.
const MaxArchiveSize = 128 << 20

const maxArchiveDepth = 64

// Archive is a tar file unpacked in memory.
type Archive struct {
	Root Node
	// Size is that of the tar file, uncompressed.
	Size int64
	// EscapingLink names a link that leads outside, if there is one.
	EscapingLink string
}

// Unpack reads a tar file, gzipped or not. A chart's files are all in one folder, which stripFolder makes the root.
func Unpack(data []byte, stripFolder bool) (*Archive, error) {
	var stream io.Reader = bytes.NewReader(data)
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		stream = unzipped
	}
	limited := &io.LimitedReader{R: stream, N: MaxArchiveSize}
	root := &memoryNode{kind: job.Dir}
	archive := &Archive{Root: root}
	for reader := tar.NewReader(limited); ; {
		header, err := reader.Next()
		if err == nil {
			err = archive.add(root, header, reader, stripFolder)
		}
		archive.Size = max(archive.Size, MaxArchiveSize-limited.N)
		switch {
		case archive.Size >= MaxArchiveSize:
			return nil, fmt.Errorf("it unpacks to more than %d MiB", MaxArchiveSize>>20)
		case errors.Is(err, io.EOF):
			return archive, nil
		case err != nil:
			return nil, fmt.Errorf("unpacking it: %w", err)
		}
	}
}

func (a *Archive) add(root *memoryNode, header *tar.Header, content io.Reader, stripFolder bool) error {
	name := path.Clean(strings.ReplaceAll(header.Name, `\`, "/"))
	if !fs.ValidPath(name) {
		return fmt.Errorf("its entry %s leads outside it", header.Name)
	}
	if stripFolder {
		_, name, _ = strings.Cut(name, "/")
	}
	depth := strings.Count(name, "/")
	switch {
	case name == "" || name == ".":
	case depth > maxArchiveDepth:
		return fmt.Errorf("it has folders more than %d deep", maxArchiveDepth)
	case header.Typeflag == tar.TypeDir:
		root.folder(name)
	case header.Typeflag == tar.TypeSymlink:
		if Climb(header.Linkname) > depth {
			a.EscapingLink = name
		}
		root.put(name, &memoryNode{kind: job.Link, data: []byte(header.Linkname)})
	case header.Typeflag == tar.TypeReg:
		// A sparse file is larger than the stream that holds it, so sizes are added up before reading.
		if a.Size += min(header.Size, MaxArchiveSize); a.Size >= MaxArchiveSize {
			return nil
		}
		data := make([]byte, header.Size)
		root.put(name, &memoryNode{kind: job.File, data: data})
		_, err := io.ReadFull(content, data)
		return err
	}
	return nil
}

type memoryNode struct {
	kind     job.Kind
	data     []byte
	children map[string]*memoryNode
}

func (n *memoryNode) folder(name string) *memoryNode {
	if name == "." {
		return n
	}
	parent := n.folder(path.Dir(name))
	if child := parent.children[path.Base(name)]; child == nil || child.kind != job.Dir {
		parent.put(path.Base(name), &memoryNode{kind: job.Dir})
	}
	return parent.children[path.Base(name)]
}

func (n *memoryNode) put(name string, child *memoryNode) {
	parent := n.folder(path.Dir(name))
	if parent.children == nil {
		parent.children = map[string]*memoryNode{}
	}
	parent.children[path.Base(name)] = child
}

func (n *memoryNode) Kind() job.Kind        { return n.kind }
func (n *memoryNode) Data() ([]byte, error) { return n.data, nil }
func (n *memoryNode) ID() string            { return fmt.Sprintf("%x", sha256.Sum256(n.data)) }

func (n *memoryNode) Entries(context.Context) ([]job.Entry, error) {
	entries := make([]job.Entry, len(n.children))
	for i, name := range slices.Sorted(maps.Keys(n.children)) {
		entries[i] = job.Entry{Name: name, Kind: n.children[name].kind}
	}
	return entries, nil
}

func (n *memoryNode) Child(_ context.Context, name string) (Node, error) {
	if child, ok := n.children[name]; ok {
		return child, nil
	}
	return nil, nil
}
