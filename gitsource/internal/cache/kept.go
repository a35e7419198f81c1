package cache

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// touchAfter spares a write for each read of an entry that was used lately.
const touchAfter = 12 * time.Hour

// Kept has a file for each entry below dir, which several processes may use at once.
func Kept(dir string, log *slog.Logger) *Cache { return &Cache{store: folder(dir), log: log} }

type folder string

func (f folder) pathOf(name entryName) string {
	text := hex.EncodeToString(name[:])
	return filepath.Join(string(f), text[:1], text)
}

func (f folder) read(name entryName) ([]byte, error) {
	path := f.pathOf(name)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if time.Since(info.ModTime()) > touchAfter {
		_ = os.Chtimes(path, time.Now(), time.Now())
	}
	return os.ReadFile(path)
}

func (f folder) write(name entryName, data []byte) error {
	path := f.pathOf(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "tmp-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (folder) close() error { return nil }

// Prune removes the entries below dir that have gone unused for maxAge, and then the least recently used until
// maxSize bytes are left.
func Prune(dir string, maxAge time.Duration, maxSize int64) {
	type file struct {
		name string
		fs.FileInfo
	}
	var files []file
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{name, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, f := range files {
		if size += f.Size(); size > maxSize || time.Since(f.ModTime()) > maxAge {
			_ = os.Remove(f.name)
		}
	}
}
