//go:build unix

package store

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAKilledWritersFileIsClearedAndALiveOnesIsNot(t *testing.T) {
	f := folder(t.TempDir())
	err := f.Create(t.Context(), "runs/slow", func(io.Writer) error { return f.Create(t.Context(), "runs/quick", Bytes(nil)) })
	if err != nil {
		t.Fatalf("one writer took the other's file: %v", err)
	}
	const otherHosts = tempPrefix + "elsewhere-1"
	for _, name := range []string{ownTempPrefix() + "killed", otherHosts} {
		if err := os.WriteFile(filepath.Join(f.path(TempDir), name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := f.Create(t.Context(), "runs/next", Bytes(nil)); err != nil {
		t.Fatal(err)
	}
	if left, err := f.List(t.Context(), TempDir); err != nil || !slices.Equal(left, []string{TempDir + "/" + otherHosts}) {
		t.Errorf("tmp holds %v (%v), want only the fresh file of another host", left, err)
	}
}
