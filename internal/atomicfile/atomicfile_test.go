package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/atomicfile"
)

func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %.20q (%v), want %q", got, err, want)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

func TestAFileIsOldOrNewAndNeverAPart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.json")
	if err := atomicfile.Write(path, 0o600, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}

	full := errors.New("disk full")
	if err := atomicfile.Write(path, 0o600, writing(strings.Repeat("new", 1<<16), full)); !errors.Is(err, full) {
		t.Errorf("the error is %v", err)
	}
	wantOnly(t, path, "old")

	staged, err := atomicfile.Stage(path, 0o600, writing("new", nil))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "old" {
		t.Errorf("before the commit, the file holds %q", got)
	}
	if err := staged.Commit(); err != nil {
		t.Fatal(err)
	}
	staged.Discard()
	wantOnly(t, path, "new")
}

func TestAFailureNamesTheFileAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	occupied := filepath.Join(dir, "folder")
	if err := os.Mkdir(occupied, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{occupied, filepath.Join(dir, "absent", "file")} {
		if err := atomicfile.Write(path, 0o600, writing("new", nil)); err == nil || !strings.HasPrefix(err.Error(), "write "+path) {
			t.Errorf("the error is %v", err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
