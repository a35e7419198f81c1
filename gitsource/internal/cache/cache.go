// Package cache keeps entries on disk, each encrypted with a key that is derived from what it was made from.
//
// An entry's file is named by another hash of the same inputs. So only someone who has the inputs, and could make the
// entry anyway, can find or read it. A file that is cut short or altered fails to decrypt and counts as absent.
package cache

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// touchAfter spares a write for each read of an entry that was used lately.
const touchAfter = 12 * time.Hour

// Key is a hash of everything that an entry depends on.
type Key [sha256.Size]byte

// With gives a key that also depends on parts.
func (k Key) With(parts ...string) Key {
	hash := hmac.New(sha256.New, k[:])
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		hash.Write([]byte(part))
	}
	return Key(hash.Sum(nil))
}

// Cache is safe for concurrent use, also by several processes. When it cannot read or write, it only misses.
type Cache struct {
	dir  func() (string, error)
	log  *slog.Logger
	warn sync.Once
}

// New keeps entries below dir, which is asked for when it is first needed.
func New(dir func() (string, error), log *slog.Logger) *Cache { return &Cache{dir: dir, log: log} }

func (c *Cache) locate(key Key) (string, cipher.AEAD, error) {
	dir, err := c.dir()
	if err != nil {
		return "", nil, err
	}
	secret, public := key.With("encryption"), key.With("name")
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return "", nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	name := hex.EncodeToString(public[:20])
	return filepath.Join(dir, name[:1], name), sealer, err
}

var (
	compressors = sync.Pool{New: func() any {
		writer, _ := flate.NewWriter(nil, flate.BestSpeed)
		return writer
	}}
	decompressors = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

type decompressor interface {
	io.Reader
	flate.Resetter
}

// Get gives an entry, if there is a sound one.
func (c *Cache) Get(key Key) ([]byte, bool) {
	name, sealer, err := c.locate(key)
	if err != nil {
		return nil, false
	}
	data, err := os.ReadFile(name)
	if err == nil {
		data, err = sealer.Open(nil, nil, data, nil)
	}
	if err != nil {
		return nil, false
	}
	if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > touchAfter {
		_ = os.Chtimes(name, time.Now(), time.Now())
	}
	reader, _ := decompressors.Get().(decompressor)
	defer decompressors.Put(reader)
	if err = reader.Reset(bytes.NewReader(data), nil); err == nil {
		data, err = io.ReadAll(reader)
	}
	return data, err == nil
}

// Put stores an entry.
func (c *Cache) Put(key Key, data []byte) {
	if err := c.put(key, data); err != nil {
		c.warn.Do(func() { c.log.Warn("renders are not being cached", "cause", err) })
	}
}

func (c *Cache) put(key Key, data []byte) error {
	name, sealer, err := c.locate(key)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	writer, _ := compressors.Get().(*flate.Writer)
	defer compressors.Put(writer)
	writer.Reset(&packed)
	_, err = writer.Write(data)
	if err := errors.Join(err, writer.Close(), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), "tmp-")
	if err != nil {
		return err
	}
	_, err = file.Write(sealer.Seal(nil, nil, packed.Bytes(), nil))
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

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
