package job

import (
	"errors"
	"io/fs"
	"path"
	"time"
)

// FS shows the Root to libraries that only list and stat, such as globbing.
func (f Files) FS() fs.FS { return listingFS{f} }

type listingFS struct{ files Files }

func (listingFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (l listingFS) Stat(name string) (fs.FileInfo, error) {
	kind, _, err := l.files.Stat(name)
	if err == nil && kind == Absent {
		err = fs.ErrNotExist
	}
	return Entry{Name: path.Base(name), Kind: kind}.Info(), err
}

func (l listingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := l.files.List(name)
	listing := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		listing[i] = fs.FileInfoToDirEntry(entry.Info())
	}
	return listing, err
}

// Info describes the entry by name and kind alone.
func (e Entry) Info() fs.FileInfo { return fileInfo{e} }

type fileInfo struct{ entry Entry }

func (i fileInfo) Name() string     { return i.entry.Name }
func (i fileInfo) IsDir() bool      { return i.entry.Kind == Dir }
func (fileInfo) Size() int64        { return 0 }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	switch i.entry.Kind {
	case Dir:
		return fs.ModeDir
	case Link:
		return fs.ModeSymlink
	default:
		return 0
	}
}
