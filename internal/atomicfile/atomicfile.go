// Package atomicfile replaces files so that a reader sees the old content or the new, and never a part.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with what write produces. On any error, path is as it was.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	staged, err := Stage(path, perm, write)
	if err != nil {
		return err
	}
	return staged.Commit()
}

// Staged is a complete file on disk that has not yet taken its place.
type Staged struct {
	temporary, path string
}

// Stage writes and syncs a temporary file beside path. Staging several files before committing any keeps a full disk
// from leaving a mix of old and new ones. The umask applies to perm.
func Stage(path string, perm fs.FileMode, write func(io.Writer) error) (*Staged, error) {
	temporary := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:10]+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, failure(path, err)
	}
	staged := &Staged{temporary: temporary, path: path}
	if err := errors.Join(fill(file, write), file.Close()); err != nil {
		staged.Discard()
		return nil, failure(path, err)
	}
	return staged, nil
}

// Commit gives the file its name.
func (s *Staged) Commit() error {
	if err := os.Rename(s.temporary, s.path); err != nil {
		s.Discard()
		return failure(s.path, err)
	}
	syncFolder(filepath.Dir(s.path))
	return nil
}

// Discard removes the temporary file. After Commit, and on nil, it does nothing.
func (s *Staged) Discard() {
	if s != nil {
		_ = os.Remove(s.temporary)
	}
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

// syncFolder makes a rename durable where it can: Windows and some network file systems cannot sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func failure(path string, err error) error { return fmt.Errorf("write %s: %w", path, err) }
