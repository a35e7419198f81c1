// Package cloud gets access tokens from AWS, Google Cloud and Microsoft Entra ID, with no program installed.
package cloud

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/internal/mask"
)

const (
	// issueTimeout bounds the wait for one token.
	issueTimeout = time.Minute
	// renewalMargin lets a request that starts with a token also end with it.
	renewalMargin = 5 * time.Minute
	longestError  = 400
)

// Tokens gives one identity's token, and renews it before it expires. It is safe for concurrent use.
type Tokens struct {
	// issuer is named in errors, and secret is kept out of them.
	issuer, secret string
	issue          func(context.Context) (token string, expiry time.Time, err error)

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

// Token gives a token that is still good.
func (t *Tokens) Token(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().Before(t.renewAt) {
		return t.token, nil
	}
	ctx, cancel := context.WithTimeout(ctx, issueTimeout)
	defer cancel()
	token, expiry, err := t.issue(ctx)
	if err != nil {
		return "", fmt.Errorf("no token from %s: %.*s", t.issuer, longestError, t.describe(err))
	}
	t.token, t.renewAt = token, expiry.Add(-min(renewalMargin, time.Until(expiry)/2))
	return token, nil
}

func (t *Tokens) describe(err error) string {
	text := err.Error()
	if t.secret != "" {
		text = strings.ReplaceAll(text, t.secret, "[secret]")
	}
	return mask.Text(strings.Join(strings.Fields(text), " "))
}

// Transport adds the token to every request. Its client must follow no redirect.
func (t *Tokens) Transport(next http.RoundTripper) http.RoundTripper { return bearer{t, next} }

type bearer struct {
	tokens *Tokens
	next   http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := b.tokens.Token(request.Context())
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return b.next.RoundTrip(request)
}

// issuerClient follows no redirect, which would take a secret in the request's body elsewhere. A nil transport is Go's default.
func issuerClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: transport, Timeout: issueTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
