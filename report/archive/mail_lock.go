package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/store"
)

const (
	// mailLease is how long a job may take over one mail before it counts as killed.
	mailLease = 3 * time.Minute
	lockPoll  = 200 * time.Millisecond
	// unlockLimit is short, since a lock that stays only delays the next job.
	unlockLimit = 10 * time.Second
)

// LockMail waits until no other job is sending a route's mail, and keeps the others waiting until unlock is called.
// last is the route's newest report receipt, or nil. The lock of a job that was killed ends after three minutes.
func (a *Archive) LockMail(ctx context.Context, route string, last *Receipt) (unlock func(), err error) {
	if !plainName.MatchString(route) {
		return nil, fmt.Errorf("%q is no name for a route", route)
	}
	// Write-once storage keeps every lock, so each mail has keys of its own.
	afterRun := 0
	if last != nil {
		afterRun = last.Run
	}
	var keys []string
	for {
		key := fmt.Sprintf("%s/mail-%s-%06d-%d", store.TempDir, route, afterRun, len(keys)+1)
		keys = append(keys, key)
		switch taken, err := a.takeLock(ctx, key); {
		case err != nil:
			return nil, fmt.Errorf("locking the mail in %s: %w", a.location, err)
		case taken:
			return func() { a.removeLocks(ctx, keys) }, nil
		}
	}
}

// takeLock waits for a key to be free. It gives false if the holder's lease ends first.
func (a *Archive) takeLock(ctx context.Context, key string) (bool, error) {
	// The holder's clock may be ahead of ours, so the wait has its own bound too.
	for asked := time.Now(); time.Since(asked) < mailLease; {
		err := a.createDocument(ctx, key, []byte(time.Now().UTC().Format(time.RFC3339)+" "+rand.Text()))
		if !errors.Is(err, fs.ErrExist) {
			return err == nil, err
		}
		if held, err := a.readAll(ctx, key); err == nil && leaseHasEnded(string(held)) {
			break
		}
		if err := sleep(ctx, lockPoll); err != nil {
			return false, err
		}
	}
	return false, nil
}

func leaseHasEnded(lock string) bool {
	text, _, _ := strings.Cut(lock, " ")
	since, err := time.Parse(time.RFC3339, text)
	return err != nil || time.Since(since) > mailLease
}

func (a *Archive) removeLocks(ctx context.Context, keys []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), unlockLimit)
	defer cancel()
	for _, key := range keys {
		_ = a.store.Delete(ctx, key) // A lock that stays ends with its lease.
	}
}
