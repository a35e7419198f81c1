// Package gitsource fetches an Application's sources and renders them as Argo CD does, with no program installed.
package gitsource

import (
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

// ErrUnavailable marks a source that may be sound but cannot be rendered here: its repository is down or refuses us,
// or it needs a plugin. Any other error is a fault in the source itself.
var ErrUnavailable = job.ErrUnavailable

// Options says how repositories are reached and rendered. The zero value works for public repositories.
type Options struct {
	// RepoMap rewrites the start of Git and chart URLs. The longest prefix wins.
	RepoMap []Mapping
	// Credentials are matched as Argo CD matches them. Among equals the first wins.
	Credentials []Credential
	// WorkloadIdentityURLs are the prefixes of the URLs for which a Credential's useAzureWorkloadIdentity is heeded.
	// The token is this process's own, so whoever writes a Credential must not choose where it goes.
	WorkloadIdentityURLs []string
	// KnownHosts holds SSH host keys, as in a known_hosts file.
	KnownHosts string
	// TLSCertificates holds PEM certificates to trust, by host name.
	TLSCertificates map[string]string
	// Plugins are rendered by built-in tools. A source that needs any other is unavailable.
	Plugins []Plugin
	// CacheDir keeps clones and renders between runs. Without it they go when the Client is closed.
	CacheDir string
	// WorkerCommand starts a process that calls ServeWorker. Without it renders run in this process, with no limits.
	WorkerCommand []string
	// FetchTimeout, RenderTimeout and RenderMemory (bytes) limit one fetch and one render. Zero means the default:
	// 3 minutes, 90 seconds and 512 MiB.
	FetchTimeout  time.Duration
	RenderTimeout time.Duration
	RenderMemory  int64
	Log           *slog.Logger
}

// Mapping replaces Prefix with Target, which is a URL or a local folder.
type Mapping struct {
	Prefix string
	Target string
}

// Credential is one of Argo CD's repository or repo-creds Secrets.
type Credential struct {
	// Template makes the URL a prefix, as in a repo-creds Secret.
	Template bool
	// Data holds the Secret's decoded values under Argo CD's keys: url, username, password, sshPrivateKey and so on.
	Data map[string]string
}

// Request is one Application to render.
type Request struct {
	Name string
	// InstanceName is Name, or "namespace_name" outside Argo CD's namespace.
	InstanceName string
	Project      string
	// Namespace is the destination's.
	Namespace string
	Sources   []spec.Source
	// Revisions pins each source to what Argo CD resolved. Where one is empty or absent, targetRevision is resolved.
	Revisions []string
	// SourceTypes is status.sourceType(s), the only sign of a plugin that Argo CD discovered.
	SourceTypes []string
	// KubeVersion and APIVersions describe the destination.
	KubeVersion string
	APIVersions []string
	// ArgoCDVersion, such as "3.5.1", selects behaviour. Empty means the newest.
	ArgoCDVersion string
	// Settings holds the data of argocd-cm and argocd-cmd-params-cm.
	Settings map[string]string
	// Again renders charts afresh with the clock shifted, to reveal output that is not repeatable.
	Again bool
	// Edits stand in for some of the files.
	Edits []Edit
}

// Rendering is what the sources produce, in order, with Lists flattened. Nothing is masked, stamped or left out.
type Rendering struct {
	Manifests []Manifest
	Missed    []MissedObject
	// Sources has one entry for each source of the Request.
	Sources []RenderedSource
	Files   []Files
}

// Manifest is one object.
type Manifest struct {
	JSON []byte
	// File is the file or template that it came from, where the renderer tells.
	File string
}

// MissedObject is an object in a file that directory.include seems meant to match, and does not.
type MissedObject struct {
	Group, Kind, Namespace, Name string
	File                         string
	// Reason names the slip. Include and Recurse are the settings without it.
	Reason, Include string
	Recurse         bool
}

// RenderedSource says what was rendered, and by what.
type RenderedSource struct {
	// Revision is a commit, a chart version or an artifact's digest.
	Revision string
	// Digest is that of a downloaded chart or artifact.
	Digest string
	// Renderer is a name and version, such as "Helm 4.2.1". It is empty for a source that is only a ref.
	Renderer string
}

// Change is a commit that altered something that a render reads.
type Change struct {
	RepoURL string
	SHA     string
	Subject string
	Time    time.Time
	// Revisions, put in the Request, renders the Application as of this commit.
	Revisions []string
}
