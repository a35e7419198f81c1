package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestServerDefault(t *testing.T) {
	defaulted := widgets.SyncOptions("ServerSideApply=true").Commit(testapp.Widget).Sync().Unrecorded("Widget", "spec: {parts: [{name: a, weight: 1}]}")
	runRows(t, []row{
		{
			name: "a default inside a list that is applied whole", story: defaulted.OutOfSync("Widget"),
			want: want("server-default low Widget/widget spec.parts[a].weight"), mentions: want("weight: 1", "ServerSideDiff=true"),
		},
		{name: "a server-side diff predicts it", story: defaulted.App(testapp.Annotated("compare-options", "ServerSideDiff=true"))},
		{name: "the defaults of a built-in kind", story: web.Unrecorded("Deployment", testapp.Pod("dnsPolicy: ClusterFirst, restartPolicy: Always"))},
	})
}
