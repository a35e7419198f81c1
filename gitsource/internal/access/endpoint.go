package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

const (
	maxAttempts = 3
	firstPause  = 250 * time.Millisecond
	maxPause    = 15 * time.Second
)

// Endpoint is a repository and the way to it.
type Endpoint struct {
	// Given is the URL as it was written. Name is the same, safe to show.
	Given, Name string
	// Either Folder or URL says where it is. URL holds no password.
	Folder string
	URL    *url.URL
	// OCI is set for a registry.
	OCI bool

	resolver   *Resolver
	credential *Credential
}

// authorize takes the first candidate that may go to the endpoint's host. A login in the URL overrides it.
func (e *Endpoint) authorize(candidates ...*Credential) {
	for _, candidate := range candidates {
		if candidate.isFor(e.URL) && !e.credential.identifies() {
			e.credential = overlay(candidate, e.credential.orNil())
		}
	}
	if e.URL.Scheme == "ssh" {
		e.URL.User = url.User(e.URL.User.Username())
		return
	}
	login := e.URL.User
	e.URL.User = nil
	// A name alone, as Azure DevOps puts in its URLs, yields to a stored credential.
	if password, hasPassword := login.Password(); hasPassword || (login != nil && !e.credential.identifies()) {
		data := map[string]string{"url": e.URL.String(), "username": login.Username(), "password": password}
		e.credential = overlay(e.credential, NewCredential(false, data))
	}
	e.OCI = e.OCI || e.credential.flag("enableOCI")
}

func (c *Credential) orNil() *Credential {
	if c.id == "" {
		return nil
	}
	return c
}

// Place is the same for endpoints that are one repository.
func (e *Endpoint) Place() string {
	if e.URL == nil {
		return e.Folder
	}
	place := *e.URL
	place.Host, place.RawPath = strings.ToLower(place.Host), ""
	place.Path = strings.TrimSuffix(strings.Trim(place.Path, "/"), ".git")
	return place.String()
}

// Key is the same for endpoints that are one repository, reached with one credential.
func (e *Endpoint) Key() string { return e.Place() + " " + e.credential.id }

// UsesLFS reports whether Argo CD fetches the repository's large files.
func (e *Endpoint) UsesLFS() bool { return e.credential.flag("enableLfs") }

// Fetch runs one exchange with the server within the time limit, and tries again after a passing fault. Its error is
// ctx's, or else names the repository, matches ErrUnavailable and holds no secret.
func (e *Endpoint) Fetch(ctx context.Context, exchange func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, e.resolver.config.Timeout)
	defer cancel()
	err := exchange(limited)
	for attempt := 1; attempt < maxAttempts && err != nil; attempt++ {
		pause, isPassing := pauseAfter(err, attempt)
		if !isPassing || !sleep(limited, pause) {
			break
		}
		e.resolver.config.Log.DebugContext(ctx, "trying again", "repository", e.Name, "cause", e.describe(err))
		err = exchange(limited)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return job.Unavailable("%s: the server did not finish answering within %s", e.Name, e.resolver.config.Timeout)
	}
	return job.Unavailable("%s: %s", e.Name, e.describe(err))
}

// Passing marks an error as worth another try.
func Passing(err error) error { return passingError{error: err} }

type passingError struct {
	error
	after time.Duration
}

func (p passingError) Unwrap() error { return p.error }

func pauseAfter(err error, attempt int) (time.Duration, bool) {
	passing, isPassing := errors.AsType[passingError](err)
	return min(max(passing.after, firstPause<<(attempt-1)), maxPause), isPassing || isCut(err)
}

func isCut(err error) bool {
	for _, cut := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE, net.ErrClosed} {
		if errors.Is(err, cut) {
			return true
		}
	}
	return false
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

func (e *Endpoint) describe(err error) string {
	// A redirect's URL may be signed.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if isCut(err) {
		return "the connection was cut"
	}
	message := explainTLS(err).Error()
	for _, key := range secretKeys {
		if secret := strings.TrimSpace(e.credential.data[key]); len(secret) >= 4 {
			message = strings.ReplaceAll(message, secret, "[secret]")
		}
	}
	return message
}

// TooLarge is the error for a download beyond its limit.
func TooLarge(limit int64) error { return fmt.Errorf("it is larger than %d MiB", limit>>20) }
