// Package archive keeps each run as evidence, in a folder or a bucket: its files, and a signed manifest that links to
// the run before. Nothing is overwritten, and only retention removes anything. docs/archive.md specifies the format.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/driftaudit/driftaudit/internal/store"
)

// Config is the archive section of the config file.
type Config struct {
	// Location is a folder, or a URL such as s3://bucket/prefix, gs://bucket/prefix or azblob://container/prefix.
	Location string `json:"location,omitempty"`
	// SigningKeyFile holds the Ed25519 private key that signs manifests, receipts and retention records.
	SigningKeyFile string `json:"signingKeyFile,omitempty"`
	// RetentionDays lets Prune remove the files of older runs. Zero keeps all. It needs a signing key.
	RetentionDays int `json:"retentionDays,omitempty"`
}

// Validate says what is wrong with the config, without touching a file or the network. The zero value is valid.
func (c Config) Validate() error {
	switch {
	case c == Config{}:
		return nil
	case c.Location == "":
		return errors.New("archive: a signing key or retention is set, but no location")
	case c.RetentionDays < 0:
		return errors.New("archive: retentionDays is negative: leave it out to keep every run")
	case c.RetentionDays > 0 && c.SigningKeyFile == "":
		return errors.New("archive: retention needs a signing key, to sign its record of what it removed: make one with driftaudit keygen")
	}
	if _, err := store.Parse(c.Location); err != nil {
		return fmt.Errorf("archive: %w", err)
	}
	return nil
}

// Archive is one archive. It is safe for concurrent use, also by several processes, and needs no closing.
type Archive struct {
	location      store.Location
	store         store.Store
	key           ed25519.PrivateKey
	retentionDays int
	log           *slog.Logger
}

// Open reads the signing key and prepares the storage. It creates nothing. log may be nil.
func Open(ctx context.Context, config Config, log *slog.Logger) (*Archive, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	location, err := store.Parse(config.Location)
	if err != nil {
		return nil, fmt.Errorf("archive: %w", err)
	}
	a, err := openAt(ctx, location)
	if err != nil {
		return nil, err
	}
	a.retentionDays, a.log = config.RetentionDays, cmp.Or(log, a.log)
	if config.SigningKeyFile != "" {
		if a.key, err = readPrivateKey(config.SigningKeyFile); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func openAt(ctx context.Context, location store.Location) (*Archive, error) {
	files, err := location.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", location, err)
	}
	return &Archive{location: location, store: files, log: slog.New(slog.DiscardHandler)}, nil
}

// Location is the folder or URL, without the URL's parameters.
func (a *Archive) Location() string { return a.location.String() }

// Probe tries to list, write and read, and that the storage refuses to overwrite. It leaves nothing that Verify minds.
func (a *Archive) Probe(ctx context.Context) error {
	if _, err := a.store.List(ctx, chainDir); err != nil {
		return fmt.Errorf("cannot list %s: %w", a.location, err)
	}
	key, content := store.TempDir+"/probe-"+rand.Text(), []byte("driftaudit doctor wrote this. It can be deleted.\n")
	if err := a.store.Create(ctx, key, store.Bytes(content)); err != nil {
		return fmt.Errorf("cannot write to %s: %w", a.location, err)
	}
	// A write-once bucket keeps it.
	defer func() { _ = a.store.Delete(ctx, key) }()
	secondErr := a.store.Create(ctx, key, store.Bytes([]byte("overwritten\n")))
	stored, err := a.readAll(ctx, key)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read from %s: %w", a.location, err)
	case secondErr == nil || !bytes.Equal(stored, content):
		return fmt.Errorf("%s overwrote a file that was to be written only if absent, so two runs at once could lose one: "+
			"use storage that supports conditional writes", a.location)
	}
	return nil
}

// createDocument stores data under key unless other data is there, in which case the error is fs.ErrExist.
func (a *Archive) createDocument(ctx context.Context, key string, data []byte) error {
	err := a.store.Create(ctx, key, store.Bytes(data))
	if err == nil {
		return nil
	}
	// The write may have arrived although its answer did not, and a bucket's policy may refuse a taken key in its own words.
	switch stored, readErr := a.readAll(ctx, key); {
	case readErr != nil:
		return err
	case bytes.Equal(stored, data):
		return nil
	default:
		return fmt.Errorf("%s: %w", key, fs.ErrExist)
	}
}
