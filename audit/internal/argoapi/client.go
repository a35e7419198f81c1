// Package argoapi reads Argo CD's API with a read-only token, by a fixed list of routes.
package argoapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	defaultRequests = 4
	// requestTimeout outlasts the repo-server's own limit of 90 seconds for a render.
	requestTimeout = 2 * time.Minute
	maxAttempts    = 3
	firstPause     = 500 * time.Millisecond
	// maxSilences is how many requests in a row may go unanswered before the rest are not tried.
	maxSilences   = 3
	maxAnswerSize = 1 << 30
)

// Options says how to reach the API.
type Options struct {
	// Server is a URL, or HOST[:PORT] for HTTPS.
	Server, Token string
	// CA holds PEM certificates to trust beside the system's.
	CA string
	// Requests bounds those in flight. Zero means the default.
	Requests int
}

// Client is safe for concurrent use.
type Client struct {
	base  *url.URL
	token string
	http  *http.Client
	// slots keeps our renders from crowding out those of Argo CD's controller.
	slots          chan struct{}
	silences       atomic.Int32
	timeout, pause time.Duration
}

// New checks the options. It touches no network.
func New(options Options) (*Client, error) {
	base, err := parseServer(options.Server)
	token := strings.TrimSpace(options.Token)
	switch {
	case err != nil:
		return nil, err
	case token == "":
		return nil, errors.New("there is no token for Argo CD's API: give --argocd-token-file or ARGOCD_AUTH_TOKEN")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the token for Argo CD's API must be one word, as `argocd account generate-token` prints it")
	case options.Requests < 0:
		return nil, errors.New("argocdRequests is negative")
	}
	roots, _ := x509.SystemCertPool() // An image may have none.
	roots = cmp.Or(roots, x509.NewCertPool())
	if options.CA != "" && !roots.AppendCertsFromPEM([]byte(options.CA)) {
		return nil, errors.New("--argocd-ca-file holds no PEM certificate")
	}
	// The server takes HTTP/2 for gRPC, so this transport does not offer it.
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		DialContext: (&net.Dialer{Timeout: 15 * time.Second}).DialContext, IdleConnTimeout: 30 * time.Second,
	}
	return &Client{
		base: base, token: token, slots: make(chan struct{}, cmp.Or(options.Requests, defaultRequests)), timeout: requestTimeout, pause: firstPause,
		http: &http.Client{
			Transport:     guard{base: base, token: token, next: transport},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func parseServer(server string) (*url.URL, error) {
	if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
		server = "https://" + server
	}
	base, err := url.Parse(strings.TrimRight(server, "/"))
	switch {
	case err != nil || base.Hostname() == "" || !slices.Contains([]string{"http", "https"}, base.Scheme):
		return nil, errors.New("--argocd-server takes a URL such as https://argocd.example.com, or HOST:PORT")
	case base.User != nil || base.RawQuery+base.Fragment != "":
		return nil, errors.New("--argocd-server takes a URL with no login and no query")
	case base.Scheme == "http" && base.Hostname() != "localhost" && !net.ParseIP(base.Hostname()).IsLoopback():
		return nil, fmt.Errorf("--argocd-server: the token would go to %s without TLS; use https", base.Host)
	}
	return base, nil
}

// Host names the server in messages.
func (c *Client) Host() string { return c.base.Host }

// get decodes one answer. It tries again where the server is busy or the connection fails.
func (c *Client) get(ctx context.Context, route string, query url.Values, into any) error {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if c.silences.Load() >= maxSilences {
		return fmt.Errorf("the API at %s has stopped answering", c.Host())
	}
	err := c.attempt(ctx, route, query, into)
	for attempts := 1; attempts < maxAttempts && mayPass(err); attempts++ {
		select {
		case <-time.After(c.pause << (attempts - 1)):
			err = c.attempt(ctx, route, query, into)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		c.silences.Add(1)
	} else {
		c.silences.Store(0)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), c.explain(err))
	}
	return nil
}

func (c *Client) attempt(ctx context.Context, route string, query url.Values, into any) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.String()+route, nil)
	if err != nil {
		return err
	}
	request.URL.RawQuery = query.Encode()
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalOf(response)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(into) != nil {
		return errNotTheAPI // The parser's error may quote a manifest.
	}
	return nil
}
