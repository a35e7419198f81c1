//go:build install

package deploy

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

func TestInstallFromAnArchive(t *testing.T) {
	dist, home := t.TempDir(), t.TempDir()
	name := fmt.Sprintf("driftaudit_v1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	// Without -trimpath, the dependencies that are already compiled will do.
	testprogram.Output(t, testprogram.Command(t, "make", "-C", "..", "dist",
		"DIST="+dist, "VERSION=v1.2.3", "TRIMPATH=", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH))

	archive, _ := os.ReadFile(filepath.Join(dist, name+".tar.gz"))
	checksums, _ := os.ReadFile(filepath.Join(dist, "checksums.txt"))
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); string(checksums) != want {
		t.Errorf("checksums.txt has %q, want %q", checksums, want)
	}
	testprogram.Output(t, testprogram.Command(t, "tar", "-C", home, "-xzf", filepath.Join(dist, name+".tar.gz")))
	binary := filepath.Join(home, name, "driftaudit")
	if version := testprogram.Output(t, exec.Command(binary, "version")); !strings.HasPrefix(version, "driftaudit v1.2.3 ") {
		t.Errorf("version: %s", version)
	}
	runDemo(t, binary)
}

// TestInstallFromAClone installs what is committed.
func TestInstallFromAClone(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	testprogram.Output(t, testprogram.Command(t, "git", "clone", "--quiet", "file://"+checkout, clone))
	install := testprogram.Command(t, "go", "install", "./cmd/driftaudit")
	install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+bin)
	testprogram.Output(t, install)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	runDemo(t, filepath.Join(bin, "driftaudit"))
}

func runDemo(t *testing.T, binary string) {
	t.Helper()
	demo := exec.Command(binary, "demo")
	demo.Dir, demo.Env = t.TempDir(), []string{"PATH="}
	output := testprogram.Output(t, demo)
	for _, name := range []string{"report.json", "report.html", "report.xlsx"} {
		path := filepath.Join("driftaudit-demo", name)
		if _, err := os.Stat(filepath.Join(demo.Dir, path)); err != nil || !strings.Contains(output, path) {
			t.Errorf("%s: %v\n%s", path, err, output)
		}
	}
	report, _ := os.ReadFile(filepath.Join(demo.Dir, "driftaudit-demo", "report.json"))
	// This one takes Git's history and a render.
	if !strings.Contains(string(report), `"ignored-git-change"`) {
		t.Errorf("the demo found no ignored change in Git:\n%s", output)
	}
}
