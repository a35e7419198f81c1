// Package testgit makes Git repositories for tests, and serves them on loopback with the real git program.
package testgit

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

// Epoch is when a repository's first commit is made. Each further one is an hour later.
var Epoch = time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)

// Files maps paths to content, or to Deleted, a Link or a Submodule.
type Files map[string]string

// Deleted removes a file or folder.
const Deleted = "\x00deleted"

const (
	linkMark      = "\x00link "
	submoduleMark = "\x00submodule "
)

// Link makes a symbolic link.
func Link(target string) string { return linkMark + target }

// Submodule pins another repository's commit. The caller writes .gitmodules.
func Submodule(commit string) string { return submoduleMark + commit }

// Repository is a bare repository whose default branch is main.
type Repository struct {
	// Dir is its folder. URL is set if a Server has it.
	Dir, URL string
	// Now is the time of the next commit.
	Now time.Time

	t        testing.TB
	branches map[string]bool
}

// program finds git. Without it the test is skipped, or under CI fails.
func program(t testing.TB) string {
	t.Helper()
	name, err := exec.LookPath("git")
	if err != nil {
		testprogram.Unavailable(t, "git is not on PATH")
	}
	return name
}

// environment keeps the user's Git configuration out.
func environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
}

// Init makes an empty repository in dir.
func Init(t testing.TB, dir string) *Repository {
	t.Helper()
	if err := os.MkdirAll(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	r := &Repository{Dir: filepath.Clean(dir), Now: Epoch, t: t, branches: map[string]bool{}}
	r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	return r
}

// Git runs a git command in the repository and gives its output, trimmed.
func (r *Repository) Git(args ...string) string {
	r.t.Helper()
	return r.run("", args...)
}

func (r *Repository) run(input string, args ...string) string {
	r.t.Helper()
	identity := []string{"-c", "user.name=Platform team", "-c", "user.email=platform@example.com"}
	command := exec.Command(program(r.t), append(identity, args...)...)
	command.Dir, command.Env, command.Stdin = r.Dir, environment(), strings.NewReader(input)
	return strings.TrimSpace(testprogram.Output(r.t, command))
}

// Commit changes files on main, leaves the others as they are, and gives the commit's hash.
func (r *Repository) Commit(subject string, files Files) string {
	r.t.Helper()
	return r.CommitOn("main", subject, files)
}

// CommitOn is Commit on another branch. A new branch starts from main.
func (r *Repository) CommitOn(branch, subject string, files Files) string {
	r.t.Helper()
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/heads/%s\nmark :1\ncommitter Platform team <platform@example.com> %d +0000\ndata %d\n%s\n",
		branch, r.Now.Unix(), len(subject), subject)
	if r.branches[branch] {
		fmt.Fprintf(&script, "from refs/heads/%s^0\n", branch)
	} else if r.branches["main"] {
		script.WriteString("from refs/heads/main^0\n")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		script.WriteString(change(name, files[name]))
	}
	r.branches[branch], r.Now = true, r.Now.Add(time.Hour)
	return r.run(script.String()+"\nget-mark :1\n", "fast-import", "--quiet")
}

func change(name, content string) string {
	if commit, ok := strings.CutPrefix(content, submoduleMark); ok {
		return fmt.Sprintf("M 160000 %s %s\n", commit, name)
	}
	if target, ok := strings.CutPrefix(content, linkMark); ok {
		return fmt.Sprintf("M 120000 inline %s\ndata %d\n%s\n", name, len(target), target)
	}
	if content == Deleted {
		return fmt.Sprintf("D %s\n", name)
	}
	return fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
}
