package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestPruneBlocked(t *testing.T) {
	removed := func(manifest string) testapp.Story {
		return testapp.Deployed(testapp.Config, manifest).Commit(testapp.Config).Sync().OutOfSync("Deployment")
	}
	deleting := "metadata: {deletionTimestamp: '2020-01-06T10:00:00Z', finalizers: [example.com/cleanup]}"
	runRows(t, []row{
		{
			name: "auto-sync has prune off", story: removed(testapp.Web).AutoSync("prune: false"),
			want: want("prune-blocked medium Deployment/web in c2"), mentions: want("--prune"),
		},
		{
			name: "the object forbids pruning", story: removed(webWith(testapp.Annotated("sync-options", "Prune=false"))),
			want: want("prune-blocked medium Deployment/web in c2"), mentions: want("Prune=false"),
		},
		{
			name: "pruning waits for a confirmation", story: removed(webWith(testapp.Annotated("sync-options", "Prune=confirm"))),
			want: want("prune-blocked medium Deployment/web in c2"), mentions: want("confirm-deletion"),
		},
		{
			name: "a finalizer holds it", story: removed(testapp.Web).Unrecorded("Deployment", deleting),
			want: want("prune-blocked medium Deployment/web in c2"), mentions: want("example.com/cleanup"),
		},
		{name: "auto-sync is about to prune it", story: removed(testapp.Web).AutoSync("prune: true"), want: want("pending-sync info Deployment/web in c2")},
	})
}
