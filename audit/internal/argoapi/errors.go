package argoapi

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/mask"
)

// ErrTokenRefused marks a token that is wrong, revoked or expired.
var ErrTokenRefused = errors.New("does not accept the token")

var errNotTheAPI = errors.New("the answer was cut short, or is not that of Argo CD's API: check the URL and its root path")

const maxMessageLength = 500

// RefusalError is an answer other than 200.
type RefusalError struct {
	Code int
	// Message is Argo CD's own, masked. For a render it may repeat what a plugin printed.
	Message string
}

func refusalOf(response *http.Response) *RefusalError {
	var status struct {
		Message string `json:"message"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&status) // A proxy answers in HTML.
	return &RefusalError{Code: response.StatusCode, Message: status.Message}
}

func (r *RefusalError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.Code, http.StatusText(r.Code), r.Message), ": ")
}

// mayPass is false for a 500, which is how Argo CD tells of a render that fails, and for a request that took all its time.
func mayPass(err error) bool {
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}, refusal.Code)
	}
	_, unanswered := errors.AsType[*url.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return unanswered && !untrusted && !errors.Is(err, context.DeadlineExceeded)
}

func (c *Client) explain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	refusal, refused := errors.AsType[*RefusalError](err)
	if refused {
		message := strings.Join(strings.Fields(strings.ReplaceAll(refusal.Message, c.token, "[token]")), " ")
		refusal.Message = fmt.Sprintf("%.*s", maxMessageLength, mask.Text(message))
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case refused && refusal.Code == http.StatusUnauthorized:
		return c.tokenRefused()
	case refused && refusal.Code/100 == 3:
		err = fmt.Errorf("%w; no redirect is followed, so give the address of the API itself, with no login page before it", err)
	case untrusted:
		err = fmt.Errorf("%w; give its certificate or authority with --argocd-ca-file", err)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer within %s", c.timeout)
	}
	return fmt.Errorf("the API at %s: %w", c.Host(), err)
}
