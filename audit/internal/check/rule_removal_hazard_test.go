package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestRuleRemovalHazard(t *testing.T) {
	scaled := testapp.Deployed(webWith("spec: {replicas: null}")).Ignore("jsonPointers: [/spec/replicas]").SyncOptions(respect).Scale(hpa, 5)
	copied := scaled.SyncKeeping("Deployment", "spec: {replicas: 5}")
	runRows(t, []row{
		{
			name: "a sync has copied the autoscaler's value", story: copied,
			want: want("rule-removal-hazard medium Deployment/web spec.replicas by kube-controller-manager"), mentions: want("scale it to 1", "edit-last-applied"),
		},
		{
			name: "syncs no longer respect the rule", story: copied.SyncOptions(""),
			want: want("rule-removal-hazard medium Deployment/web spec.replicas by kube-controller-manager"), mentions: want("the next one will"),
		},
		{name: "no sync has copied it", story: scaled, want: want("ignored-cluster-change info Deployment/web spec.replicas by kube-controller-manager")},
	})
}
