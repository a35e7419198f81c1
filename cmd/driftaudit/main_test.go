package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

// The tests share the built binary and one recording, and change neither.
var (
	binary   string
	recorded recording.Unpacked
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "driftaudit-test-")
	if err == nil {
		err = prepare(dir)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = testcluster.Main(m)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func prepare(dir string) (err error) {
	binary = filepath.Join(dir, "bin", "driftaudit")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-o", binary, "-ldflags=-s -w -X main.version=test", fmt.Sprint("-race=", underRace()), ".")
	if !underRace() {
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the binary: %w\n%s", err, output)
	}
	recorded, err = recording.Unpack(recording.ArgoCD3, filepath.Join(dir, "recording"))
	return err
}

func underRace() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// onRecording gives the arguments that run a command on the recording.
func onRecording(command string, more ...string) []string {
	return append([]string{
		command, "--snapshot", recorded.Snapshot, "--repo-map", recording.Origin + "=" + recorded.Sources, "--kube-version", recording.KubeVersion,
	}, more...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// logRecords decodes output that must be nothing but JSON lines, and gives each line's message.
func logRecords(t *testing.T, output string) []string {
	t.Helper()
	var messages []string
	for line := range strings.Lines(output) {
		var record struct{ Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("not a JSON line: %s", line)
		}
		messages = append(messages, record.Msg)
	}
	return messages
}

// fieldsOf lists findings as "Application check path", sorted.
func fieldsOf(findings []result.Finding) []string {
	var lines []string
	for _, finding := range findings {
		var paths []string
		for _, field := range finding.Fields {
			paths = append(paths, field.Path)
		}
		_, name, _ := strings.Cut(string(finding.Application), "/")
		lines = append(lines, fmt.Sprintf("%s %s %s", name, finding.Check, strings.Join(paths, " ")))
	}
	slices.Sort(lines)
	return lines
}

// coverageOf gives each Application's coverage by its name.
func coverageOf(res *result.Result) map[string]result.Coverage {
	coverage := map[string]result.Coverage{}
	for _, app := range res.Applications {
		_, name, _ := strings.Cut(string(app.ID), "/")
		coverage[name] = app.Coverage
	}
	return coverage
}
