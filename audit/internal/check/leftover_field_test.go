package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestLeftoverField(t *testing.T) {
	withDebug := testapp.With(testapp.Config, "data: {debug: 'true'}")
	runRows(t, []row{
		{
			name: "Helm set it before Argo CD adopted the object", story: nothing.Create("helm", withDebug).Commit(testapp.Config).Sync(),
			want: want("leftover-field medium ConfigMap/config data.debug by helm"),
		},
		{
			name:  "Git dropped it after a switch to server-side apply",
			story: testapp.Deployed(withDebug).SyncOptions("ServerSideApply=true").Commit(testapp.Config).Sync(),
			want:  want("leftover-field medium ConfigMap/config data.debug in c2"),
		},
		{name: "a client-side apply removed it", story: testapp.Deployed(withDebug).Commit(testapp.Config).Sync()},
		{name: "a server-side apply removed it", story: nothing.SyncOptions("ServerSideApply=true").Commit(withDebug).Sync().Commit(testapp.Config).Sync()},
		{
			name:  "Helm's own marks",
			story: nothing.Create("helm", testapp.With(testapp.Config, "metadata: {annotations: {meta.helm.sh/release-name: shop}}")).Commit(testapp.Config).Sync(),
		},
	})
}
