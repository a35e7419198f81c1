package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestSyncFailed(t *testing.T) {
	refused := func(message string) testapp.Story {
		return config.Commit(green).SyncFails("ConfigMap", message).OutOfSync("ConfigMap")
	}
	const denied = `admission webhook "colors.example.com" denied the request`
	runRows(t, []row{
		{
			name: "a webhook denies it", story: refused(denied),
			want: want("sync-failed medium ConfigMap/config data.color"), mentions: want(`"colors.example.com" denies it`),
		},
		{
			name: "it is too large for last-applied", story: refused("metadata.annotations: Too long: may not be more than 262144 bytes"),
			want: want("sync-failed medium ConfigMap/config data.color"), mentions: want("ServerSideApply=true"),
		},
		{
			name: "its namespace is missing", story: refused(`namespaces "shop" not found`),
			want: want("sync-failed medium ConfigMap/config data.color"), mentions: want("CreateNamespace=true"),
		},
		{
			name: "the cluster does not serve the kind", story: nothing.Commit(testapp.Widget).OutOfSync("Widget"),
			want: want("sync-failed medium Widget/widget"), mentions: want("does not serve"),
		},
		{
			name: "Git has changed the object since", story: refused(denied).Commit(testapp.With(green, "data: {color: red}")),
			want: want("pending-sync info ConfigMap/config data.color in c3"),
		},
		{name: "Git has taken the change back", story: config.Commit(green).SyncFails("ConfigMap", denied).Commit(testapp.Config)},
	})
}
