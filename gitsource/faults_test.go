package gitsource_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

type fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// misbehave makes the first requests of a method go wrong, and counts them all.
func misbehave(method string, times int32, count *atomic.Int32, wrong fault) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == method && count.Add(1) <= times {
				wrong(w, r, next)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func status(code int) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "your password is "+canary, code)
	}
}

// halve sends the first half of the reply. With honest, it first promises the whole.
func halve(honest bool) fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		if honest {
			w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
		}
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = r.Body.Read(make([]byte, 1<<16))
	<-r.Context().Done()
}

func TestPassingFaultsAreTriedAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		method string
		wrong  fault
		cause  string
	}{
		"too many requests": {http.MethodGet, status(http.StatusTooManyRequests), "HTTP 429"},
		"a server error":    {http.MethodPost, status(http.StatusBadGateway), "HTTP 502"},
		"cut references":    {http.MethodGet, halve(true), "the connection was cut"},
		"a cut pack":        {http.MethodPost, halve(true), "the connection was cut"},
		"a short pack":      {http.MethodPost, halve(false), ""},
		"no reply":          {http.MethodPost, func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }, "the connection was cut"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var once, always atomic.Int32
			_, repository := served(t, misbehave(c.method, 1, &once, c.wrong))
			reach(t, repository.URL, gitsource.Options{}, "")

			_, repository = served(t, misbehave(c.method, 100, &always, c.wrong))
			client := open(t, gitsource.Options{})
			for range 3 {
				_, err := client.Render(t.Context(), request(t, sourceAt(repository.URL, "main")))
				wantError(t, err, c.cause, true)
			}
			equal(t, "attempts for three Applications", always.Load(), 3)
		})
	}
}

func TestRetryAfterIsHeeded(t *testing.T) {
	t.Parallel()
	var count atomic.Int32
	_, repository := served(t, misbehave(http.MethodGet, 1, &count, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	started := time.Now()
	reach(t, repository.URL, gitsource.Options{}, "")
	if waited := time.Since(started); waited < time.Second {
		t.Errorf("tried again after %s", waited)
	}
}

func TestLoginPageIsNotARepository(t *testing.T) {
	t.Parallel()
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }))
	reach(t, url+"/fleet.git", gitsource.Options{}, "login page")
}

func TestServerThatHangs(t *testing.T) {
	t.Parallel()
	var references, packs atomic.Int32
	_, atReferences := served(t, misbehave(http.MethodGet, 100, &references, hang))
	_, atPack := served(t, misbehave(http.MethodPost, 100, &packs, hang))
	// It accepts connections and never speaks.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	key, _ := testgit.NewKey(t)
	sshURL := "ssh://git@" + silent.Addr().String() + "/fleet.git"

	client := open(t, gitsource.Options{FetchTimeout: time.Second, Credentials: credentials{login(sshURL, "", "sshPrivateKey", key)}})
	for _, url := range []string{atReferences.URL, atPack.URL, sshURL, atReferences.URL, atPack.URL} {
		scenario{source: sourceAt(url, "main"), fails: "did not finish answering within 1s", unavailable: true}.check(t, client)
	}
	equal(t, "waits for references", references.Load(), 1)
	if packs.Load() > 1 {
		t.Errorf("waited for the pack %d times", packs.Load())
	}
}

func TestCancellationStopsAFetchAndIsNotRemembered(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var count atomic.Int32
	_, repository := served(t, misbehave(http.MethodPost, 1, &count, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		cancel()
		hang(w, r, next)
	}))
	client, r := open(t, gitsource.Options{}), request(t, sourceAt(repository.URL, "main"))
	if _, err := client.Render(ctx, r); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the context's error", err)
	}
	equal(t, "the next render", names(t, render(t, client, r)), "app")
}
