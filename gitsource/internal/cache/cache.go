// Package cache keeps entries on disk, each encrypted with a key that is derived from what it was made from.
//
// An entry is named by another hash of the same inputs. So only someone who has the inputs, and could make the
// entry anyway, can find or read it. One that is cut short or altered fails to decrypt and counts as absent.
package cache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"log/slog"
	"sync"

	"github.com/klauspost/compress/s2"
)

// Key is a hash of everything that an entry depends on. No key is ever stored whole, so none can be extended.
type Key [sha256.Size]byte

// With gives a key that also depends on parts.
func (k Key) With(parts ...string) Key {
	text := append(make([]byte, 0, 256), k[:]...)
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	return sha256.Sum256(text)
}

type entryName [20]byte

// store holds sealed entries.
type store interface {
	read(entryName) ([]byte, error)
	write(entryName, []byte) error
	close() error
}

// Cache is safe for concurrent use. When it cannot read or write, it only misses.
type Cache struct {
	store store
	log   *slog.Logger
	warn  sync.Once
}

func (k Key) locate() (entryName, cipher.AEAD, error) {
	secret, public := k.With("encryption"), k.With("name")
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return entryName{}, nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return entryName(public[:]), sealer, err
}

// Get gives an entry, if there is a sound one.
func (c *Cache) Get(key Key) ([]byte, bool) {
	name, sealer, err := key.locate()
	if err != nil {
		return nil, false
	}
	data, err := c.store.read(name)
	if err == nil {
		data, err = sealer.Open(nil, nil, data, nil)
	}
	if err == nil {
		data, err = s2.Decode(nil, data)
	}
	return data, err == nil
}

// Put stores an entry.
func (c *Cache) Put(key Key, data []byte) {
	name, sealer, err := key.locate()
	if err == nil {
		err = c.store.write(name, sealer.Seal(nil, nil, s2.Encode(nil, data), nil))
	}
	if err != nil {
		c.warn.Do(func() { c.log.Warn("renders are not being cached", "cause", err) })
	}
}

// Close lets go of the files.
func (c *Cache) Close() error { return c.store.close() }
