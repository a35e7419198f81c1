package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// ownMount is where Kustomize sees the source's repository. Remote bases are mounted beside it.
const ownMount = "/@source"

// fileSystem shows Kustomize the repositories and nothing else.
type fileSystem struct {
	// FileSystem stands in for the methods that a build does not call.
	filesys.FileSystem
	host   job.Host
	mounts map[string]job.Root
	added  map[string][]byte
	// seen holds the files that were read.
	seen    map[string][]byte
	rewrite func(dir string, data []byte) ([]byte, error)
	// failure is the first error that Kustomize must not ignore or flatten to text.
	failure error
}

func newFileSystem(host job.Host, rewrite func(string, []byte) ([]byte, error)) *fileSystem {
	return &fileSystem{
		FileSystem: filesys.MakeFsInMemory(),
		host:       host,
		mounts:     map[string]job.Root{ownMount: {}},
		added:      map[string][]byte{},
		seen:       map[string][]byte{},
		rewrite:    rewrite,
	}
}

// split cuts an absolute path into its mount and the path within.
func split(name string) (mount, inner string) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return "/" + first, cmp.Or(rest, ".")
}

func (f *fileSystem) files(name string) (job.Files, string, error) {
	mount, inner := split(name)
	root, ok := f.mounts[mount]
	if !ok {
		return job.Files{}, "", fmt.Errorf("%s is outside the repository", name)
	}
	return job.Files{Host: f.host, Root: root}, inner, nil
}

func (f *fileSystem) mount(root job.Root) string {
	for mount, mounted := range f.mounts {
		if mounted == root {
			return mount
		}
	}
	mount := fmt.Sprintf("/@remote%d", len(f.mounts))
	f.mounts[mount] = root
	return mount
}

// add makes up a file below dir, and gives its path from there.
func (f *fileSystem) add(dir, base string, data []byte) string {
	name := fmt.Sprintf("@added%d/%s", len(f.added), base)
	f.added[path.Join(dir, name)] = data
	return name
}

func (f *fileSystem) stat(name string) (job.Kind, string, error) {
	if _, ok := f.added[name]; ok {
		return job.File, name, nil
	}
	files, inner, err := f.files(name)
	if err != nil {
		return job.Absent, "", err
	}
	kind, resolved, err := files.Stat(inner)
	mount, _ := split(name)
	return kind, path.Join(mount, resolved), f.note(err)
}

func (f *fileSystem) read(name string) ([]byte, error) {
	if data, ok := f.added[name]; ok {
		return data, nil
	}
	files, inner, err := f.files(name)
	if err != nil {
		return nil, err
	}
	data, err := files.Read(inner)
	f.seen[name] = data
	return data, f.note(err)
}

func (f *fileSystem) note(err error) error {
	if f.failure == nil && errors.Is(err, job.ErrUnavailable) {
		f.failure = err
	}
	return err
}

func clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

func (f *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	kind, resolved, err := f.stat(clean(name))
	switch {
	case err != nil:
		return "", "", err
	case kind == job.Absent:
		return "", "", fmt.Errorf("%s: %w", clean(name), fs.ErrNotExist)
	case kind == job.Dir:
		return filesys.ConfirmedDir(filepath.FromSlash(resolved)), "", nil
	case IsKustomization(filepath.Base(name)):
		// One that is a link must still be read by its own name, to be rewritten.
		resolved = clean(name)
	}
	return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(resolved))), path.Base(resolved), nil
}

func (f *fileSystem) ReadFile(name string) ([]byte, error) {
	name = clean(name)
	data, err := f.read(name)
	if err != nil || !IsKustomization(path.Base(name)) {
		return data, err
	}
	if data, err = f.rewrite(path.Dir(name), data); err != nil && f.failure == nil {
		_, inner := split(name)
		f.failure = fmt.Errorf("%s: %w", inner, err)
	}
	return data, err
}
