package auditlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/driftaudit/driftaudit/internal/store"
)

// file is one stream of entries.
type file struct {
	name string
	open func(context.Context) (io.ReadCloser, error)
}

// source is one of the paths that the user gave.
type source struct {
	// name is safe to print.
	name     string
	location store.Location
	stdin    io.Reader
}

// sourceOf refuses what is wrong for certain: a malformed URL, or a path that does not exist.
func sourceOf(given string, stdin io.Reader) (source, error) {
	if given == "-" {
		if stdin == nil {
			return source{}, errors.New("the audit log is -, and there is no standard input to read it from")
		}
		return source{name: "standard input", stdin: stdin}, nil
	}
	location, err := store.Parse(given)
	if err == nil && !location.InBucket() {
		_, err = os.Stat(location.String())
	}
	if err != nil {
		return source{}, fmt.Errorf("the audit log: %w", err)
	}
	return source{name: location.String(), location: location}, nil
}

// Check finds, without reading, the paths that cannot be an audit log.
func Check(paths []string, stdin io.Reader) error {
	for _, given := range paths {
		if _, err := sourceOf(given, stdin); err != nil {
			return err
		}
	}
	return nil
}

func (s source) files(ctx context.Context) ([]file, error) {
	switch {
	case s.stdin != nil:
		return []file{{s.name, func(context.Context) (io.ReadCloser, error) { return io.NopCloser(s.stdin), nil }}}, nil
	case s.location.InBucket():
		return s.bucketFiles(ctx)
	}
	if info, err := os.Stat(s.name); err != nil || !info.IsDir() {
		return []file{localFile(s.name)}, err
	}
	var files []file
	err := fs.WalkDir(os.DirFS(s.name), ".", func(key string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// Opening it names the cause, and the rest of the folder is still read.
			files = append(files, localFile(filepath.Join(s.name, key)))
		case key != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			// A mounted volume keeps a second copy of its files in a hidden folder.
			return fs.SkipDir
		default:
			if info, err := os.Stat(filepath.Join(s.name, key)); err != nil || info.Mode().IsRegular() {
				files = append(files, localFile(filepath.Join(s.name, key)))
			}
		}
		return nil
	})
	return files, err
}

func localFile(name string) file {
	return file{name, func(context.Context) (io.ReadCloser, error) { return os.Open(name) }}
}

// bucketFiles gives the objects below the URL or, where there are none, the one that it names.
func (s source) bucketFiles(ctx context.Context) ([]file, error) {
	parent, base := s.location.Join(".."), path.Base(s.location.Path)
	if base == "/" {
		base = "."
	}
	bucket, err := parent.Open(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := bucket.List(ctx, base)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 && base != "." {
		object, err := bucket.Open(ctx, base)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err == nil {
			_ = object.Close() // It is opened again to be read.
		}
		keys = []string{base}
	}
	files := make([]file, len(keys))
	for i, key := range keys {
		files[i] = file{parent.Join(key).String(), func(ctx context.Context) (io.ReadCloser, error) { return bucket.Open(ctx, key) }}
	}
	return files, nil
}

// interruptible ends a long read when the run does, and remembers whether a fault was in reading or in what was read.
type interruptible struct {
	ctx    context.Context
	source io.Reader
	failed bool
}

func (r *interruptible) Read(buffer []byte) (n int, err error) {
	if err = context.Cause(r.ctx); err == nil {
		n, err = r.source.Read(buffer)
	}
	r.failed = r.failed || err != nil && err != io.EOF //nolint:errorlint // A wrapped EOF is a cut connection.
	return n, err
}
