package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/driftaudit/driftaudit/internal/mask"
)

// The API server protects itself by priority and fairness. This limit only stops a runaway.
const (
	requestsPerSecond = 100
	requestBurst      = 300
)

// client reads one API server.
type client struct {
	http      *http.Client
	base      *url.URL
	limiter   flowcontrol.RateLimiter
	discovery *discovery.DiscoveryClient
	tuning    tuning
	log       *slog.Logger
}

func newClient(config *rest.Config, tuning tuning, log *slog.Logger) (*client, error) {
	config = rest.CopyConfig(config)
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	config.UserAgent, config.WarningHandlerWithContext = "driftaudit", rest.NoWarnings{}
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(requestsPerSecond, requestBurst)
	// Over a short link, compressing costs the server more than it saves.
	address := net.ParseIP(base.Hostname())
	config.DisableCompression = config.DisableCompression || address.IsLoopback() || inPod(base)
	// HTTP/2 costs the server about a sixth more to send a long list.
	config.NextProtos = []string{"http/1.1"}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	c := &client{base: base, limiter: config.RateLimiter, tuning: tuning, log: log, http: &http.Client{
		Transport: readOnly{transport},
		// The transport adds credentials to every request, so a redirect would take them elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, c.http)
	return c, err
}

// readOnly is the only way out to a cluster, and lets nothing but GET through.
type readOnly struct{ next http.RoundTripper }

func (t readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, fmt.Errorf("refusing to %s: driftaudit only reads", request.Method)
	}
	type outcome struct {
		response *http.Response
		err      error
	}
	// An exec provider runs within the next transport, and does not heed the context.
	done := make(chan outcome)
	go func() {
		response, err := t.next.RoundTrip(request)
		select {
		case done <- outcome{response, err}:
		case <-request.Context().Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.response, o.err
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

// get makes one request, and gives the body of a success to read.
func (c *client) get(ctx context.Context, path string, query url.Values, accept string, read func(io.Reader) error) error {
	if err := c.limiter.Wait(ctx); err != nil {
		return err
	}
	address := c.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalOf(response)
	}
	if err := read(response.Body); err != nil {
		return fmt.Errorf("the answer was cut short or is not the API server's: %w", err)
	}
	_, _ = io.CopyN(io.Discard, response.Body, maxErrorSize) // Reading to the end lets the connection be used again.
	return nil
}

const maxErrorSize = 16 << 10

// refusal is an answer other than 200.
type refusal struct {
	code       int
	message    string
	retryAfter time.Duration
}

func refusalOf(response *http.Response) *refusal {
	var status metav1.Status
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorSize)).Decode(&status) // A proxy answers in HTML.
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{code: response.StatusCode, message: status.Message, retryAfter: time.Duration(seconds) * time.Second}
}

func (r *refusal) Error() string {
	status := fmt.Sprintf("%d %s", r.code, http.StatusText(r.code))
	if r.message == "" || r.message == http.StatusText(r.code) {
		return status
	}
	return status + ": " + r.message
}

// describe words an error for a report.
func describe(err error) string {
	var ofRequest *url.Error
	if errors.As(err, &ofRequest) {
		err = ofRequest.Err // Its URL is long, and holds a continue token.
	}
	return mask.Text(err.Error())
}
