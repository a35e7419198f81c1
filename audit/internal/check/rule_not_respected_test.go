package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestRuleNotRespected(t *testing.T) {
	ignoring := web.Ignore("jsonPointers: [/spec/replicas]")
	runRows(t, []row{
		{
			name: "a sync would undo the autoscaler", story: ignoring.Scale(hpa, 5),
			want: want("rule-not-respected low Deployment/web spec.replicas by kube-controller-manager"), mentions: want(respect),
		},
		{
			name: "syncs respect the rule", story: ignoring.SyncOptions(respect).Scale(hpa, 5),
			want: want("ignored-cluster-change info Deployment/web spec.replicas by kube-controller-manager"),
		},
		{
			name:  "Git does not set the field",
			story: testapp.Deployed(webWith("spec: {replicas: null}")).Ignore("jsonPointers: [/spec/replicas]").Scale(hpa, 5),
			want:  want("ignored-cluster-change info Deployment/web spec.replicas by kube-controller-manager"),
		},
		{name: "the autoscaler has not acted", story: ignoring},
	})
}
