package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// An auditor or a web server reads the archive as another user. The umask and the top folder can narrow that.
const fileMode, dirMode = 0o644, 0o755

// folder is a Store on a file system. gocloud's fileblob will not do: its "if absent" holds within one process only.
type folder string

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func (f folder) Create(ctx context.Context, key string, write func(io.Writer) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := makeDir(f.path(TempDir)); err != nil {
		return err
	}
	temp, release := f.newTemp()
	defer release()
	defer func() { _ = os.Remove(temp) }()
	if err := writeSynced(temp, write); err != nil {
		return err
	}
	dir := filepath.Dir(f.path(key))
	if err := makeDir(dir); err != nil {
		return err
	}
	if err := publish(temp, f.path(key)); err != nil {
		return err
	}
	return syncDir(dir)
}

func writeSynced(name string, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// publish gives a finished file its name, unless that is taken.
func publish(temp, name string) error {
	err := os.Link(temp, name)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// SMB shares have no hard links.
	if renameErr := renameIfAbsent(temp, name); renameErr == nil || errors.Is(renameErr, fs.ErrExist) {
		return renameErr
	}
	return err
}

// makeDir makes dir and its parents, so that they outlast a power cut.
func makeDir(dir string) error {
	info, err := os.Stat(dir)
	parent := filepath.Dir(dir)
	switch {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return fmt.Errorf("%s is a file, not a folder", dir)
	case parent == dir:
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, dirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(parent)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	// Some network file systems cannot sync a folder.
	if err = file.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, file.Close())
}

func (f folder) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	// Opening a pipe that took a file's place would hang.
	info, err := os.Stat(f.path(key))
	if errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: f.path(key), Err: fs.ErrNotExist}
	}
	return os.Open(f.path(key))
}

func (f folder) List(ctx context.Context, dir string) ([]string, error) {
	if info, err := os.Stat(string(f)); errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return nil, errors.New("it is a file, or lies below one, where a folder is needed")
	}
	var keys []string
	err := fs.WalkDir(os.DirFS(string(f)), dir, func(key string, entry fs.DirEntry, err error) error {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && !entry.IsDir() {
			keys = append(keys, key)
		}
		return context.Cause(ctx)
	})
	slices.Sort(keys)
	return keys, err
}

func (f folder) Delete(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A bucket has no empty folders either. Those at the top stay, since others may be about to write there.
	if strings.Count(key, "/") > 1 {
		_ = os.Remove(filepath.Dir(f.path(key)))
	}
	return nil
}

func (f folder) Discard(dir string) { _ = os.RemoveAll(f.path(dir)) }
