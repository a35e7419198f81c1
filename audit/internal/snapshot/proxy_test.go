package snapshot

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
)

// fault answers a request in place of the server, to which next leads. It is told how many matched before this one.
type fault func(w http.ResponseWriter, r *http.Request, next http.Handler, earlier int)

// proxy stands before a real server, records what is asked, and misbehaves as told.
type proxy struct {
	config *rest.Config

	mu       sync.Mutex
	requests []string
	match    string
	fault    fault
}

func newProxy(t *testing.T, upstream *rest.Config) *proxy {
	t.Helper()
	target, err := url.Parse(upstream.Host)
	must(t, err)
	next := httputil.NewSingleHostReverseProxy(target)
	next.ErrorLog = log.New(io.Discard, "", 0)
	next.Transport, err = rest.TransportFor(upstream)
	must(t, err)
	p := &proxy{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a %s reached the server", r.Method)
		}
		if fault, earlier := p.record(r.URL.String()); fault != nil {
			fault(w, r, next, earlier)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = next.ErrorLog
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	p.config = &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
	return p
}

// misbehave applies fault to the requests whose URL holds match, and forgets those so far.
func (p *proxy) misbehave(match string, fault fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.match, p.fault, p.requests = match, fault, nil
}

func (p *proxy) record(request string) (fault, int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier := countOf(p.requests, p.match)
	if p.requests = append(p.requests, request); !strings.Contains(request, p.match) {
		return nil, 0
	}
	return p.fault, earlier
}

func (p *proxy) count(match string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return countOf(p.requests, match)
}

func countOf(requests []string, match string) int {
	count := 0
	for _, request := range requests {
		if strings.Contains(request, match) {
			count++
		}
	}
	return count
}

// times lets a fault happen only so often.
func times(n int, f fault) fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler, earlier int) {
		if earlier < n {
			f(w, r, next, earlier)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func answer(code int, body string, headers ...string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler, _ int) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler, _ int) { <-r.Context().Done() }

// halfThen sends half of the real answer before another fault.
func halfThen(f fault) fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler, earlier int) {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
		f(w, r, next, earlier)
	}
}

func cut(http.ResponseWriter, *http.Request, http.Handler, int) { panic(http.ErrAbortHandler) }
