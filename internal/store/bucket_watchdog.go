package store

import (
	"context"
	"fmt"
	"time"
)

// silenceLimit bounds each wait for a bucket and not a whole download, which may be large and slow.
const silenceLimit = 2 * time.Minute

// watchdog ends a request that gets no answer. None of the cloud clients does so by itself.
type watchdog struct {
	limit  time.Duration
	cancel context.CancelFunc
}

// watch gives the context for one request. Cancel it when the request is over.
func (b bucket) watch(ctx context.Context) (context.Context, watchdog) {
	ctx, cancel := context.WithCancel(ctx)
	return ctx, watchdog{limit: b.silenceLimit, cancel: cancel}
}

// await runs one step of the request, and cancels the request if the step passes the limit.
func (w watchdog) await(step func() error) error {
	timer := time.AfterFunc(w.limit, w.cancel)
	err := step()
	if inTime := timer.Stop(); !inTime {
		return fmt.Errorf("the bucket did not answer for %s", w.limit)
	}
	return err
}
