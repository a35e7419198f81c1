package testargocd

import (
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

// isolatedVariable is set in the process that runs one test again.
const isolatedVariable = "TESTARGOCD_ISOLATED"

var used atomic.Bool

// Require gives the folder of Argo CD's programs. Without them the test is skipped, or under CI fails.
func Require(t *testing.T) string {
	t.Helper()
	for _, needed := range []struct{ variable, file string }{
		{"KUBEBUILDER_ASSETS", "kube-apiserver"},
		{"ARGOCD_ASSETS", "bin/argocd"},
		{"ARGOCD_ASSETS", "bin/redis-server"},
		{"ARGOCD_ASSETS", "crds/application-crd.yaml"},
	} {
		folder := os.Getenv(needed.variable)
		if _, err := os.Stat(filepath.Join(folder, needed.file)); err != nil || !filepath.IsAbs(folder) {
			testprogram.Unavailable(t, "it needs a real Argo CD: "+needed.variable+" is not the full path of a folder with "+needed.file)
		}
	}
	return os.Getenv("ARGOCD_ASSETS")
}

// isolated reports whether this process is the isolated one. If not, it has run the test in one, and taken its outcome.
func isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) == "" {
		runAgain(t)
		return false
	}
	if used.Swap(true) {
		t.Fatal("a test can have one Argo CD; give each a subtest")
	}
	if err := raiseLoopback(); err != nil {
		t.Fatal(err)
	}
	return true
}

func runAgain(t *testing.T) {
	t.Helper()
	scratch, err := os.MkdirTemp("", "argocd") //nolint:usetesting // It holds sockets, whose paths must be short.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // What stays is in the temporary folder.
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	command := exec.CommandContext(t.Context(), self, flagsFor(t)...)
	command.Env = append(os.Environ(), isolatedVariable+"=true", "TMPDIR="+scratch)
	command.Stdout = io.MultiWriter(&output, t.Output())
	command.Stderr = command.Stdout
	// The signal for a parent's death goes by the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := startIsolated(command); err != nil {
		testprogram.Unavailable(t, "a real Argo CD needs Linux namespaces: "+err.Error())
	}
	switch err := command.Wait(); {
	case err == nil && strings.Contains(output.String(), "--- SKIP: "+t.Name()+" "):
		t.SkipNow()
	case err != nil || !strings.Contains(output.String(), "--- PASS: "+t.Name()+" "):
		t.Fatal(errors.Join(errors.New("the test did not pass beside Argo CD"), err))
	}
}

// flagsFor selects one test, and passes on the package's own flags.
func flagsFor(t *testing.T) []string {
	flags := []string{"-test.v", "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.timeout" || f.Name == "test.gocoverdir" {
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	return flags
}
