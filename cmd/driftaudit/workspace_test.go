package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report"
)

// workspace is a folder in which the binary runs, with nothing on PATH and nothing of the test's environment.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	dir, tmp := t.TempDir(), t.TempDir()
	t.Cleanup(func() {
		if left, _ := os.ReadDir(tmp); len(left) > 0 {
			t.Errorf("temporary files were left behind: %v", left)
		}
	})
	return &workspace{t: t, dir: dir, env: []string{"PATH=", "HOME=" + dir, "TMPDIR=" + tmp, "DRIFTAUDIT_OUT=out"}}
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, text string) {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(w.t, os.WriteFile(w.path(name), []byte(text), 0o600))
}

func (w *workspace) read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(w.path(name))
	must(w.t, err)
	return string(text)
}

func (w *workspace) archivedReports() []string {
	paths, _ := filepath.Glob(w.path("archive/runs/*/report.json"))
	return paths
}

// result reads the report.json in a folder.
func (w *workspace) result(folder string) *result.Result {
	w.t.Helper()
	res, err := report.LoadBaseline(w.path(folder))
	must(w.t, err)
	return res
}

func (w *workspace) start(args ...string) *process {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), binary, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	p, err := startProcess(w.t, cmd)
	must(w.t, err)
	return p
}

// run gives all that the binary printed. It must exit with the code.
func (w *workspace) run(code int, args ...string) string {
	w.t.Helper()
	return w.start(args...).wait(code)
}

type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	mu     sync.Mutex
	output bytes.Buffer
}

func startProcess(t *testing.T, cmd *exec.Cmd) (*process, error) {
	p := &process{t: t, cmd: cmd}
	cmd.Stdout, cmd.Stderr = p, p
	return p, cmd.Start()
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) wait(code int) string {
	p.t.Helper()
	hung := time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() })
	defer hung.Stop()
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code || strings.Contains(p.String(), "DATA RACE") {
		p.t.Fatalf("%s: %v, want exit code %d:\n%s", p.cmd.Args[1:], err, code, p)
	}
	return p.String()
}

// patience only ends a test that hangs. It measures nothing.
const patience = 3 * time.Minute

func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("still waiting for %s:\n%s", what, p)
		}
	}
}

// files lists all that lie in a folder, or below.
func (w *workspace) files(folder string) []string {
	var paths []string
	_ = filepath.WalkDir(w.path(folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// mailTo starts a mail server, and writes a config.yaml that sends to it, followed by more.
func (w *workspace) mailTo(options testsmtp.Options, more string) *testsmtp.Server {
	w.t.Helper()
	server := testsmtp.Start(w.t, options)
	w.env = append(w.env, "DRIFTAUDIT_SMTP_PASSWORD="+testsmtp.Password)
	w.write("config.yaml", fmt.Sprintf(`mail:
  smtp: {host: %s, port: %d, caFile: %q, username: %s}
  from: driftaudit@example.com
  to: [platform-lead@example.com]
%s`, testsmtp.Host, server.Port, server.CAFile, testsmtp.Username, more))
	return server
}

// onlyMail gives the one mail that has arrived.
func onlyMail(t *testing.T, inbox *testsmtp.Server) testsmtp.Message {
	t.Helper()
	messages := inbox.Take(t)
	if len(messages) != 1 {
		t.Fatalf("%d mails arrived, want 1", len(messages))
	}
	return messages[0]
}
