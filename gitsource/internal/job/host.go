package job

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Host answers a renderer's questions.
type Host interface {
	Ask(Query) Answer
}

// Op is a kind of question.
type Op uint8

// The questions.
const (
	// OpStat, OpList and OpRead look at Path in Root, following links.
	OpStat Op = iota
	OpList
	OpRead
	// OpChart downloads the chart called Path, at the version or range Root.Revision, from Root.URL.
	OpChart
	// OpDownload gets Root.URL.
	OpDownload
	// OpRevision asks for the source's revision.
	OpRevision
)

// IsAboutPath is true for the questions that look into a tree of files.
func (o Op) IsAboutPath() bool { return o == OpStat || o == OpList || o == OpRead }

// Root names a tree of files. The zero value is the source's own.
type Root struct {
	// Ref names another source of the Application.
	Ref string `json:",omitempty"`
	// URL and Revision name another repository.
	URL      string `json:",omitempty"`
	Revision string `json:",omitempty"`
}

// Query is a question to a Host.
type Query struct {
	Op   Op     `json:",omitempty"`
	Root Root   `json:",omitzero"`
	Path string `json:",omitempty"`
	// PassCredentials sends a chart repository's credentials also to the host that its index names.
	PassCredentials bool `json:",omitempty"`
}

// Kind is what a path holds.
type Kind uint8

// The kinds. Only a listing shows a Link.
const (
	Absent Kind = iota
	File
	Dir
	Link
)

// Entry is a name in a folder.
type Entry struct {
	Name string
	Kind Kind
}

// Answer is a Host's reply.
type Answer struct {
	Kind Kind
	// Real is the path with links resolved.
	Real string
	// Entries are sorted by name.
	Entries []Entry
	Data    []byte
	Failure Failure
}

// Failure is an error that can pass between processes. The zero value is no error.
type Failure struct {
	Message     string
	Unavailable bool
}

// Fail wraps err, which may be nil.
func Fail(err error) Failure {
	if err == nil {
		return Failure{}
	}
	return Failure{Message: err.Error(), Unavailable: errors.Is(err, ErrUnavailable)}
}

// Err is the inverse of Fail.
func (f Failure) Err() error {
	switch {
	case f.Unavailable:
		return Unavailable("%s", f.Message)
	case f.Message != "":
		return errors.New(f.Message)
	}
	return nil
}

// Download gets a URL through the Host.
func Download(host Host, url string) ([]byte, error) {
	answer := host.Ask(Query{Op: OpDownload, Root: Root{URL: url}})
	return answer.Data, answer.Failure.Err()
}

// Files reads one Root. Paths have slashes and start at its top.
type Files struct {
	Host Host
	Root Root
}

// Stat says what is at name, and its path with links resolved. That nothing is there is no error.
func (f Files) Stat(name string) (Kind, string, error) {
	answer := f.ask(OpStat, name)
	return answer.Kind, answer.Real, answer.Failure.Err()
}

// List gives a folder's entries, sorted by name.
func (f Files) List(name string) ([]Entry, error) {
	answer := f.ask(OpList, name)
	return answer.Entries, answer.expect(Dir, name)
}

// Read gives a file's content. The error matches fs.ErrNotExist when nothing is there.
func (f Files) Read(name string) ([]byte, error) {
	answer := f.ask(OpRead, name)
	return answer.Data, answer.expect(File, name)
}

func (f Files) ask(op Op, name string) Answer {
	return f.Host.Ask(Query{Op: op, Root: f.Root, Path: path.Clean(name)})
}

func (a Answer) expect(kind Kind, name string) error {
	switch {
	case a.Failure != Failure{}:
		return a.Failure.Err()
	case a.Kind == Absent:
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case a.Kind == kind:
		return nil
	case kind == Dir:
		return fmt.Errorf("%s is a file, not a folder", name)
	}
	return fmt.Errorf("%s is a folder, not a file", name)
}

// Join resolves name as Argo CD resolves a values file or a library: from dir, or with a leading slash from the top.
func Join(dir, name string) (string, error) {
	if strings.HasPrefix(name, "/") {
		dir = "."
	}
	joined := path.Join(dir, name)
	if joined == ".." || strings.HasPrefix(joined, "../") {
		return "", fmt.Errorf("%s leads outside the repository", name)
	}
	return joined, nil
}
