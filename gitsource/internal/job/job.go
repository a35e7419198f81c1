// Package job is all that a renderer knows: one source to render, and a Host to ask for everything else.
//
// A renderer opens no file and no connection itself. That confines it, lets it run in another process, and makes the
// questions that it asked a complete list of what its output depends on.
package job

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// ErrUnavailable marks a source that may be sound but cannot be rendered here.
var ErrUnavailable = errors.New("source unavailable")

// Unavailable makes an error that matches ErrUnavailable and says only its cause.
func Unavailable(format string, args ...any) error {
	return unavailableError{fmt.Errorf(format, args...)}
}

type unavailableError struct{ error }

func (e unavailableError) Unwrap() []error { return []error{e.error, ErrUnavailable} }

// Job is one source of one Application. It holds no revision: see Expand.
type Job struct {
	Source       spec.Source
	Name         string
	InstanceName string
	Project      string
	Namespace    string
	// Refs names the Application's sources that have a ref.
	Refs        []string
	KubeVersion string
	APIVersions []string
	ArgoCD      argoversion.Version
	// Settings holds the keys of argocd-cm that bear on rendering.
	Settings map[string]string
	// ShiftClock makes templates see another time.
	ShiftClock bool
}

// Result is a Job's output.
type Result struct {
	Manifests []Manifest
	Missed    []MissedObject
	Renderer  string
	// ReadClock is set when the output may depend on the time.
	ReadClock bool
	// RanTemplates is set when Helm ran. Nothing else can give another output from the same files.
	RanTemplates bool
}

// Manifest is one object.
type Manifest struct {
	JSON []byte
	File string
}

// MissedObject is an object that a slip in directory.include leaves out.
type MissedObject struct {
	Group, Kind, Namespace, Name string
	File, Reason, Include        string
	Recurse                      bool
}

// Enabled reports whether argocd-cm leaves a tool on: "helm", "kustomize" or "jsonnet".
func (j Job) Enabled(tool string) bool {
	value := j.Settings[tool+".enable"]
	return value == "" || value == "true"
}

// Dir is the source's folder in its Root. A chart from a repository is its own Root.
func (j Job) Dir() string {
	if j.Source.Chart != "" || j.Source.Path == "" {
		return "."
	}
	return j.Source.Path
}

// Expand replaces Argo CD's build variables. The revision is asked of the Host, so that only a render that uses it
// depends on it.
func (j Job) Expand(host Host, text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		if name, ok := strings.CutPrefix(name, "ARGOCD_APP_"); ok {
			return j.variable(host, name)
		}
		return ""
	})
}

func (j Job) variable(host Host, name string) string {
	switch {
	case name == "NAME":
		return j.InstanceName
	case name == "NAMESPACE":
		return j.Namespace
	case name == "PROJECT_NAME" && argoversion.ProjectNameVariable.In(j.ArgoCD):
		return j.Project
	case name == "SOURCE_REPO_URL":
		return j.Source.RepoURL
	case name == "SOURCE_PATH":
		return j.Source.Path
	case name == "SOURCE_TARGET_REVISION":
		return j.Source.TargetRevision
	case name == "REVISION":
		return revision(host)
	case name == "REVISION_SHORT":
		return fmt.Sprintf("%.7s", revision(host))
	case name == "REVISION_SHORT_8" && argoversion.ShortRevision8Variable.In(j.ArgoCD):
		return fmt.Sprintf("%.8s", revision(host))
	}
	return ""
}

func revision(host Host) string {
	return string(host.Ask(Query{Op: OpRevision}).Data)
}
