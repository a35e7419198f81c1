package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestLocations(t *testing.T) {
	for given, want := range map[string]string{
		"evidence/":                      filepath.FromSlash("evidence/chain"),
		"file:///srv/evidence":           filepath.FromSlash("/srv/evidence/chain"),
		"s3://bucket":                    "s3://bucket/chain",
		"s3://bucket/a/b/?region=x":      "s3://bucket/a/b/chain",
		"gs://bucket?prefix=prod/":       "gs://bucket/prod/chain",
		"azblob://container/a?prefix=b/": "azblob://container/b/a/chain",
	} {
		if location, err := Parse(given); err != nil || location.Join("chain").String() != want {
			t.Errorf("%s gave %s and %v, want %s", given, location.Join("chain"), err, want)
		}
	}
}

func TestWithoutHardLinksATakenNameIsStillRefused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can rename if absent")
	}
	dir := t.TempDir()
	temp, name := filepath.Join(dir, "temp"), filepath.Join(dir, "name")
	for _, want := range []error{nil, fs.ErrExist} {
		if err := os.WriteFile(temp, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := renameIfAbsent(temp, name); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
