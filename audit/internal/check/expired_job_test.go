package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestExpiredJob(t *testing.T) {
	shortLived := testapp.With(testapp.Job, "spec: {ttlSecondsAfterFinished: 60}")
	expired := testapp.Deployed(shortLived).Delete("Job").OutOfSync("Job")
	runRows(t, []row{
		{name: "the Job has expired", story: expired, want: want("expired-job low Job/migrate")},
		{name: "selfHeal runs it in a loop", story: expired.AutoSync("selfHeal: true"), want: want("expired-job medium Job/migrate")},
		{name: "the Job is still there", story: testapp.Deployed(shortLived)},
		{name: "a hook may expire", story: testapp.Deployed(testapp.With(shortLived, testapp.Annotated("hook", "Sync"))).Delete("Job")},
		{
			name: "the Job has yet to be synced", story: config.Commit(testapp.Config, shortLived).OutOfSync("Job"),
			want: want("pending-sync info Job/migrate in c2"),
		},
	})
}
