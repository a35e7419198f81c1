package check_test

import (
	"testing"
	"time"
)

func TestSyncHung(t *testing.T) {
	running := web.SyncRuns("waiting for healthy state of apps/Deployment/web")
	runRows(t, []row{
		{name: "a sync has run for two hours", story: running.Wait(2 * time.Hour), want: want("sync-hung medium"), mentions: want("terminate-op")},
		{name: "a sync has run for minutes", story: running},
		{name: "a sync ended long ago", story: web.Wait(day)},
	})
}
