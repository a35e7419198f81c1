// Package store keeps files in a folder or a bucket, and never replaces one.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// TempDir holds what is being written. Nothing in it is part of an archive.
const TempDir = "tmp"

// Store holds files by keys, which are paths with slashes.
type Store interface {
	// Create stores a file, whole or not at all. If the key is taken, the error is fs.ErrExist.
	Create(ctx context.Context, key string, write func(io.Writer) error) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// List gives the keys of all files below dir, sorted. The top is ".".
	List(ctx context.Context, dir string) ([]string, error)
	// Delete does not mind a file that is already gone.
	Delete(ctx context.Context, key string) error
	// Discard frees the space that a failed write took below dir. A bucket may be write-once, so there it does nothing.
	Discard(dir string)
}

// Location is a folder, or a prefix in a bucket.
type Location struct {
	// Path has slashes on every system.
	Path string
	// bucket is nil for a folder.
	bucket *url.URL
}

// Parse reads a path or a URL.
func Parse(location string) (Location, error) {
	if location == "" {
		return Location{}, errors.New("no location is set")
	}
	if !strings.Contains(location, "://") {
		return Location{Path: filepath.ToSlash(filepath.Clean(location))}, nil
	}
	// These errors do not quote the URL, which may hold a credential.
	u, err := url.Parse(location)
	switch {
	case err != nil:
		return Location{}, errors.New("the location is not a valid URL")
	case u.User != nil:
		return Location{}, errors.New("the location holds a user name or password: give credentials in the cloud's own variables")
	case u.Scheme == "file":
		return Parse(strings.TrimPrefix(location, "file://"))
	case u.Scheme != "s3" && u.Scheme != "gs" && u.Scheme != "azblob":
		return Location{}, fmt.Errorf("%s:// is no kind of storage: give a folder, or s3://, gs:// or azblob://", u.Scheme)
	case u.Host == "":
		return Location{}, fmt.Errorf("the location names no bucket: write %s://BUCKET/PREFIX", u.Scheme)
	}
	query := u.Query()
	prefix := path.Join("/", query.Get("prefix"), u.Path)
	query.Del("prefix")
	return Location{Path: prefix, bucket: &url.URL{Scheme: u.Scheme, Host: u.Host, RawQuery: query.Encode()}}, nil
}

// InBucket tells a prefix in a bucket from a folder.
func (l Location) InBucket() bool { return l.bucket != nil }

// Join goes down to a key, or up by "..".
func (l Location) Join(key string) Location {
	l.Path = filepath.ToSlash(filepath.Join(l.Path, key))
	return l
}

// Absolute names every folder on the way, as "." does not.
func (l Location) Absolute() Location {
	if absolute, err := filepath.Abs(l.Path); l.bucket == nil && err == nil {
		l.Path = filepath.ToSlash(absolute)
	}
	return l
}

// String leaves out a URL's parameters.
func (l Location) String() string {
	if l.bucket == nil {
		return filepath.FromSlash(l.Path)
	}
	return l.bucket.Scheme + "://" + l.bucket.Host + strings.TrimSuffix(l.Path, "/")
}

// Open prepares the storage, and creates nothing.
func (l Location) Open(ctx context.Context) (Store, error) {
	if l.bucket == nil {
		return folder(filepath.FromSlash(l.Path)), nil
	}
	return openBucket(ctx, l.bucket, strings.Trim(l.Path, "/"))
}

// Bytes gives a function for Create that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
