// Package access turns a repository's URL into a way to reach it: where it really is, with which credentials, and
// through which TLS settings and proxy. A credential goes only to the host that it is for.
package access

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skeema/knownhosts"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// Config is what the user and Argo CD say about repositories.
type Config struct {
	RepoMap         map[string]string
	Credentials     []*Credential
	KnownHosts      string
	TLSCertificates map[string]string
	// WorkloadIdentityURLs are the prefixes to which the token of our own workload identity may go.
	WorkloadIdentityURLs []string
	// Timeout bounds one fetch, with its retries.
	Timeout time.Duration
	Log     *slog.Logger
}

// Resolver finds Endpoints. It is safe for concurrent use.
type Resolver struct {
	config   Config
	hostKeys func() (*knownhosts.HostKeyDB, error)

	mutex       sync.Mutex
	endpoints   map[request]*Endpoint
	transports  map[transportKey]*http.Transport
	cloudLogins map[string]cloudLogin
}

type request struct {
	project, url string
	inherited    *Credential
}

// NewResolver touches no network.
func NewResolver(config Config) *Resolver {
	return &Resolver{
		config:      config,
		hostKeys:    sync.OnceValues(func() (*knownhosts.HostKeyDB, error) { return parseKnownHosts(config.KnownHosts) }),
		endpoints:   map[request]*Endpoint{},
		transports:  map[transportKey]*http.Transport{},
		cloudLogins: map[string]cloudLogin{},
	}
}

// Close ends idle connections.
func (r *Resolver) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, transport := range r.transports {
		transport.CloseIdleConnections()
	}
}

// Locate finds a repository for an Application of the project. If parent, which may be nil, is on the same host, its
// credential serves a repository that has none: that is how submodules and remote bases are reached.
func (r *Resolver) Locate(project, address string, parent *Endpoint) (*Endpoint, error) {
	key := request{project: project, url: strings.TrimSpace(address)}
	if parent != nil {
		key.inherited = parent.credential
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if endpoint, ok := r.endpoints[key]; ok {
		return endpoint, nil
	}
	endpoint, mapped, err := r.place(key.url)
	if err != nil {
		return nil, err
	}
	if endpoint.URL != nil {
		endpoint.authorize(r.match(key.project, mapped, endpoint.URL), r.match(key.project, key.url, endpoint.URL), key.inherited)
	}
	r.endpoints[key] = endpoint
	return endpoint, nil
}

// LocateDependency finds a chart's dependency. As in Argo CD, a registry with no credential of its own takes the first
// one for a path below it.
func (r *Resolver) LocateDependency(project, address string) (*Endpoint, error) {
	for _, c := range r.config.Credentials {
		isRegistry := !c.template && (c.flag("enableOCI") || c.data["type"] == "oci")
		inProject := c.data["project"] == "" || c.data["project"] == project
		if isRegistry && inProject && strings.HasPrefix(c.url, Normalize(address)) {
			return r.Locate(project, address, &Endpoint{credential: c})
		}
	}
	return r.Locate(project, address, nil)
}

// Anonymous finds a file that a repository names by URL. Argo CD sends no stored credential for those.
func (r *Resolver) Anonymous(address string) (*Endpoint, error) {
	endpoint, _, err := r.place(address)
	if err == nil && endpoint.URL != nil {
		endpoint.authorize()
	}
	return endpoint, err
}

// Alias gives the URL of the repository Secret that a chart's dependency calls "@name" or "alias:name".
func (r *Resolver) Alias(address string) (string, error) {
	name, ok := strings.CutPrefix(address, "@")
	if !ok {
		if name, ok = strings.CutPrefix(address, "alias:"); !ok {
			return address, nil
		}
	}
	for _, credential := range r.config.Credentials {
		if !credential.template && credential.data["name"] == name {
			return credential.data["url"], nil
		}
	}
	return "", job.Unavailable("none of the repository credentials is named %s", name)
}

// place applies the map, and also gives the URL that results.
func (r *Resolver) place(address string) (*Endpoint, string, error) {
	endpoint := &Endpoint{resolver: r, Given: address, Name: job.Redact(address), credential: &Credential{}}
	given, err := parseURL(address)
	endpoint.OCI = err == nil && given.Scheme == "oci"

	prefix, target := r.mapping(address)
	rest := address[len(prefix):]
	if prefix != "" && slices.Contains(strings.FieldsFunc(rest, isSeparator), "..") {
		return nil, "", fmt.Errorf("%s leads outside what the repository map allows", endpoint.Name)
	}
	if folder, isFolder := localFolder(target); isFolder {
		rest, _, _ = strings.Cut(rest, "?")
		if endsPart(prefix) || endsPart(folder) {
			rest = "/" + rest
		}
		folder, err = filepath.Abs(folder)
		endpoint.Folder = filepath.Clean(folder + rest)
		return endpoint, "", err
	}
	if endsPart(prefix) && !endsPart(target) {
		target += "/"
	}
	if endpoint.URL, err = parseURL(target + rest); err != nil {
		return nil, "", fmt.Errorf("%s %w", endpoint.Name, err)
	}
	if to, err := parseURL(target); err == nil && to.User != nil && to.Host != endpoint.URL.Host {
		return nil, "", fmt.Errorf("%s leads to another host than the repository map names", endpoint.Name)
	}
	endpoint.OCI = endpoint.OCI || endpoint.URL.Scheme == "oci"
	return endpoint, target + rest, nil
}

// endsPart reports whether what follows a prefix starts a new part of a path.
func endsPart(prefix string) bool {
	return strings.HasSuffix(prefix, "/") || strings.HasSuffix(prefix, ":")
}

func isSeparator(c rune) bool { return c == '/' || c == '\\' }

func (r *Resolver) mapping(address string) (prefix, target string) {
	for from, to := range r.config.RepoMap {
		if strings.HasPrefix(address, from) && len(from) > len(prefix) {
			prefix, target = from, to
		}
	}
	return prefix, target
}

func localFolder(target string) (string, bool) {
	if folder, ok := strings.CutPrefix(target, "file://"); ok {
		return folder, true
	}
	return target, target != "" && !strings.Contains(target, "://") && !scpLike.MatchString(target)
}

var (
	scpLike  = regexp.MustCompile(`^([^@/:\\]+)@(\[[^\]]+\]|[^/:@]+)(?::(.*)|/(.*))?$`)
	bareHost = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*(:\d+)?(/|$)`)
)

// parseURL reads a URL, Git's user@host:path, or a registry's address with no scheme. Its errors follow the URL's name.
func parseURL(address string) (*url.URL, error) {
	if match := scpLike.FindStringSubmatch(address); match != nil {
		return &url.URL{Scheme: "ssh", User: url.User(match[1]), Host: match[2], Path: cmp.Or(match[3], match[4])}, nil
	}
	if bareHost.MatchString(address) {
		address = "oci://" + address
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil || address == "":
		return nil, errors.New("is not a valid URL")
	case len(parsed.Scheme) <= 1 || parsed.Scheme == "file":
		return nil, job.Unavailable("is a local path, which is read only where the repository map leads to it")
	case !slices.Contains([]string{"http", "https", "ssh", "oci"}, parsed.Scheme):
		return nil, job.Unavailable("uses %s:, which is not supported", parsed.Scheme)
	case parsed.Hostname() == "":
		return nil, errors.New("names no host")
	}
	return parsed, nil
}
