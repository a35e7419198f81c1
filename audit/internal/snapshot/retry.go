package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// tuning holds the bounds of reading. Tests shrink them.
type tuning struct {
	pageSize int
	// timeout limits one request. The API server ends a list itself after a minute.
	timeout time.Duration
	// backoff is the first wait, which then doubles. No wait is longer than longestWait, whatever the server asks.
	backoff, longestWait time.Duration
}

var defaultTuning = tuning{pageSize: 500, timeout: 70 * time.Second, backoff: 250 * time.Millisecond, longestWait: 30 * time.Second}

const (
	maxAttempts          = 4
	maxThrottledAttempts = 8
	maxTimedOutAttempts  = 2
	// maxRestarts bounds how often a list starts again because its continue token expired.
	maxRestarts = 3
	kindsAtOnce = 4
)

// statusOf gives the HTTP status behind an error, or 0 where there was no answer.
func statusOf(err error) int {
	var refused *refusal
	var fromLibrary apierrors.APIStatus
	switch {
	case errors.As(err, &refused):
		return refused.code
	case errors.As(err, &fromLibrary):
		return int(fromLibrary.Status().Code)
	}
	return 0
}

func isForbidden(err error) bool { return statusOf(err) == http.StatusForbidden }

// isTransient reports whether asking again might give another answer.
func isTransient(err error) bool {
	status := statusOf(err)
	noAnswer := err != nil && status == 0
	return noAnswer || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// retry calls attempt, within the timeout, until it succeeds, fails for good or has been tried enough.
func (c *client) retry(ctx context.Context, what string, attempt func(context.Context) error) error {
	for attempts := 1; ; attempts++ {
		limited, cancel := context.WithTimeout(ctx, c.tuning.timeout)
		err := attempt(limited)
		timedOut := limited.Err() != nil
		cancel()
		allowed, wait := maxAttempts, c.tuning.backoff<<(attempts-1)
		var refused *refusal
		switch {
		case err != nil && ctx.Err() != nil:
			return stopped(ctx)
		case !isTransient(err):
			return err
		case timedOut:
			allowed, err = maxTimedOutAttempts, fmt.Errorf("no answer within %s", c.tuning.timeout)
		case errors.As(err, &refused):
			if wait = max(wait, refused.retryAfter); refused.code == http.StatusTooManyRequests {
				allowed = maxThrottledAttempts
			}
		}
		if attempts >= allowed {
			return err
		}
		c.log.Debug("retrying", "server", c.base.Host, "what", what, "error", describe(err))
		select {
		case <-time.After(min(wait, c.tuning.longestWait)):
		case <-ctx.Done():
			return stopped(ctx)
		}
	}
}

func stopped(ctx context.Context) error {
	return fmt.Errorf("the run was stopped: %w", context.Cause(ctx))
}
