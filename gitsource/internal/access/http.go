package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

const userAgent = "driftaudit"

// Client gives an HTTP client that presents the credential to the endpoint's host and to no other, whatever redirects
// it meets.
func (e *Endpoint) Client() *http.Client {
	return &http.Client{Transport: roundTripper{endpoint: e, logIn: true}}
}

// RegistryClient is a Client that leaves logging in to the caller, who asks RegistryLogin.
func (e *Endpoint) RegistryClient() *http.Client {
	return &http.Client{Transport: roundTripper{endpoint: e}}
}

// PlainHTTP reports whether a registry is reached without TLS.
func (e *Endpoint) PlainHTTP() bool {
	return e.URL.Scheme == "http" || e.credential.flag("insecureOCIForceHttp")
}

// Link gives the endpoint of a URL that e's server named, such as a chart's in an index. With passCredentials, e's
// credential goes there whatever the host, as Helm's option of that name has it.
func (e *Endpoint) Link(address string, passCredentials bool) (*Endpoint, error) {
	link, _, err := e.resolver.place(address)
	if err != nil || link.URL == nil {
		return link, err
	}
	data := map[string]string{"url": link.URL.String(), "proxy": e.credential.data["proxy"], "noProxy": e.credential.data["noProxy"]}
	if passCredentials && address == link.URL.String() {
		data["username"], data["password"] = e.credential.data["username"], e.credential.data["password"]
	}
	link.authorize(e.credential, NewCredential(false, data))
	return link, nil
}

type roundTripper struct {
	endpoint *Endpoint
	logIn    bool
}

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	e := r.endpoint
	atHome := e.isHome(request.URL)
	transport, err := e.resolver.transport(e.credential, request.URL.Hostname(), atHome)
	request = request.Clone(request.Context())
	request.Header.Del("Referer")
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", userAgent)
	}
	// Go keeps the header after a redirect to a subdomain or another port.
	if request.Response != nil && !atHome {
		request.Header.Del("Authorization")
	}
	// Behind a proxy, the dialer never sees the address.
	err = cmp.Or(err, checkAddress(net.JoinHostPort(request.URL.Hostname(), "0")))
	if err == nil && atHome && r.logIn {
		err = e.logIn(request)
	}
	if err != nil {
		return nil, err
	}
	return transport.RoundTrip(request)
}

func (e *Endpoint) isHome(target *url.URL) bool {
	return strings.EqualFold(target.Hostname(), e.URL.Hostname()) &&
		explicitPort(target) == explicitPort(e.URL) &&
		(target.Scheme == "https" || e.PlainHTTP())
}

func (e *Endpoint) logIn(request *http.Request) error {
	data := e.credential.data
	switch {
	case data["bearerToken"] != "":
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(data["bearerToken"]))
	case data["password"] != "":
		request.SetBasicAuth(cmp.Or(data["username"], "x-access-token"), data["password"])
	case data["githubAppPrivateKey"] != "":
		token, err := e.appToken(request.Context())
		request.SetBasicAuth("x-access-token", token)
		return err
	case data[googleKey] != "", e.credential.flag(workloadIdentityKey), data[principalSecretKey] != "":
		return e.logInToCloud(request)
	case data["username"] != "":
		request.SetBasicAuth(data["username"], "")
	}
	return nil
}

// Do sends a request, and turns any answer but success into an error.
func (e *Endpoint) Do(request *http.Request) (*http.Response, error) {
	response, err := e.Client().Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	response.Body.Close()
	return nil, e.StatusError(response.StatusCode, response.Header)
}

// StatusError explains an HTTP status. It never repeats the body, which can echo a credential.
func (e *Endpoint) StatusError(code int, header http.Header) error {
	status := fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))
	refused := code == http.StatusUnauthorized || code == http.StatusForbidden
	switch {
	case refused && e.credential.identifies():
		return fmt.Errorf("the server refused the credentials (%s)", status)
	case refused:
		return fmt.Errorf("the server wants credentials, and none match this URL (%s)", status)
	case code == http.StatusNotFound:
		return fmt.Errorf("it does not exist, or is hidden from us (%s)", status)
	case code == http.StatusTooManyRequests || code >= http.StatusInternalServerError:
		seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
		return passingError{error: errors.New("the server answered " + status), after: time.Duration(seconds) * time.Second}
	}
	return errors.New("the server answered " + status)
}

// Get reads the endpoint itself as a file, or with a name a file below it.
func (e *Endpoint) Get(ctx context.Context, name string, limit int64) (data []byte, err error) {
	if e.URL == nil {
		return e.readLocal(name, limit)
	}
	address := e.URL
	if name != "" {
		address = address.JoinPath(name)
	}
	err = e.Fetch(ctx, func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return err
		}
		response, err := e.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		data, err = readAtMost(response.Body, limit)
		return err
	})
	return data, err
}

func (e *Endpoint) readLocal(name string, limit int64) (data []byte, err error) {
	var file *os.File
	if name == "" {
		file, err = os.Open(e.Folder)
	} else {
		file, err = os.OpenInRoot(e.Folder, name)
	}
	if err == nil {
		data, err = readAtMost(file, limit)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, job.Unavailable("%s: %w", e.Name, err)
	}
	return data, nil
}

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(limit)
	}
	return data, err
}

// At gives the endpoint of a URL that is already mapped. The credential follows only within e's host.
func (e *Endpoint) At(address *url.URL) *Endpoint {
	moved := &Endpoint{Given: e.Given, Name: e.Name, URL: address, resolver: e.resolver, credential: &Credential{}}
	moved.authorize(e.credential)
	return moved
}
