package pullrequest

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/internal/wildcard"
)

const (
	// requestTimeout is long enough to fetch the trees of a large repository.
	requestTimeout = 2 * time.Minute
	longestError   = 1000
)

// Server is where requests may be opened. Its token goes nowhere else, whatever an Application names.
type Server struct {
	// URL is that of its web pages, such as https://github.com.
	URL string
	// Type is github, gitlab or gitea. The public servers need none.
	Type string
	// Repositories are patterns such as "team/*". None means all.
	Repositories []string
	Token        string
	// CA holds PEM certificates to trust beside the system's.
	CA string
}

var publicServers = map[string]string{"github.com": "github", "gitlab.com": "gitlab", "gitea.com": "gitea", "codeberg.org": "gitea"}

// Client is for one run, and not for concurrent use.
type Client struct{ hosts []*host }

// host is a Server that is ready for use.
type host struct {
	Server
	web   *url.URL
	http  *http.Client
	forge forge
	// user is the name with which Git takes the token as a password.
	user string
}

// New checks the servers. It touches no network.
func New(servers []Server) (*Client, error) {
	client := &Client{}
	var problems []error
	for i, server := range servers {
		h, err := newHost(server)
		if client.hosts = append(client.hosts, h); err != nil {
			problems = append(problems, fmt.Errorf("pullRequests[%d]: %w", i, err))
		}
	}
	return client, errors.Join(problems...)
}

func newHost(server Server) (*host, error) {
	web, err := parseServer(server.URL)
	server.Token = strings.TrimSpace(server.Token)
	switch {
	case err != nil:
		return nil, err
	case server.Token == "" || strings.ContainsFunc(server.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("tokenFile must name a file that holds the token, and nothing else")
	}
	roots, _ := x509.SystemCertPool() // An image may have none.
	roots = cmp.Or(roots, x509.NewCertPool())
	if server.CA != "" && !roots.AppendCertsFromPEM([]byte(server.CA)) {
		return nil, errors.New("caFile holds no PEM certificate")
	}
	h := &host{Server: server, web: web, user: "oauth2", http: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected },
		Timeout:       requestTimeout,
	}}
	at := func(base string) api { return api{base: base, token: server.Token, http: h.http} }
	switch cmp.Or(strings.ToLower(server.Type), publicServers[web.Host]) {
	case "github":
		h.forge, h.user = gitHub{at(gitHubAPI(web))}, "x-access-token"
	case "gitlab":
		h.forge = gitLab{at(web.String() + "/api/v4")}
	case "gitea":
		h.forge = &gitea{gitHub: gitHub{at(web.String() + "/api/v1")}}
	default:
		return nil, fmt.Errorf("the type of %s must be github, gitlab or gitea", web.Host)
	}
	return h, nil
}

func parseServer(server string) (*url.URL, error) {
	if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
		server = "https://" + server
	}
	web, err := url.Parse(strings.TrimRight(server, "/"))
	switch {
	case err != nil || web.Hostname() == "" || !slices.Contains([]string{"http", "https"}, web.Scheme):
		return nil, errors.New("server takes a URL such as https://github.com")
	case web.User != nil || web.RawQuery+web.Fragment != "":
		return nil, errors.New("server takes a URL with no login and no query")
	case web.Scheme == "http" && web.Hostname() != "localhost" && !net.ParseIP(web.Hostname()).IsLoopback():
		return nil, fmt.Errorf("the token would go to %s without TLS; use https", web.Host)
	}
	if web.Host = strings.ToLower(web.Host); publicServers[web.Host] != "" && web.Path != "" {
		return nil, fmt.Errorf("server takes https://%s alone; name the repositories in repositories", web.Host)
	}
	return web, nil
}

var repositoryPath = regexp.MustCompile(`^[\w.+-]+(/[\w.+-]+)+$`)

// hostOf gives the first server that has a repository and may write to it, and the repository's path there.
func (c *Client) hostOf(repoURL string) (*host, string, error) {
	if endpoint, err := transport.NewEndpoint(strings.TrimSpace(repoURL)); err == nil {
		for _, h := range c.hosts {
			if repository, has := h.pathOf(endpoint); has && h.allows(repository) {
				return h, repository, nil
			}
		}
	}
	return nil, "", fmt.Errorf("no entry of pullRequests is for the repository %s", mask.Text(repoURL))
}

// pathOf takes an SSH address for the same repository over HTTPS, where the token counts. The port and the path to the
// server are then others.
func (h *host) pathOf(endpoint *transport.Endpoint) (repository string, has bool) {
	repository, has = "/"+strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git"), true
	if endpoint.Protocol != "ssh" {
		repository, has = strings.CutPrefix(repository, h.web.Path+"/")
		has = has && (endpoint.Port == 0 || fmt.Sprint(endpoint.Port) == cmp.Or(h.web.Port(), "443"))
	}
	repository = strings.TrimPrefix(repository, "/")
	sameHost := strings.EqualFold(strings.Trim(endpoint.Host, "[]"), h.web.Hostname())
	return repository, has && sameHost && repositoryPath.MatchString(repository) && path.Clean("/"+repository) == "/"+repository
}

func (h *host) allows(repository string) bool {
	matches := func(pattern string) bool {
		return wildcard.Match(strings.ToLower(strings.TrimSuffix(pattern, ".git")), strings.ToLower(repository))
	}
	return len(h.Repositories) == 0 || slices.ContainsFunc(h.Repositories, matches)
}

// present gives an error as one line with no secret in it. A server's answer may repeat the token.
func (h *host) present(repository string, err error) error {
	text := printable(strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), h.Token, "[token]")), " "))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		text += "; give its certificate or authority as caFile"
	}
	return fmt.Errorf("%s/%s: %.*s", h.web.Host, repository, longestError, mask.Text(text))
}
