package check_test

import "testing"

func TestRuleTooBroad(t *testing.T) {
	runRows(t, []row{
		{name: "the whole spec", story: web.Ignore("jsonPointers: [/spec]"), want: want("rule-too-broad medium"), mentions: want("Delete the rule")},
		{name: "whole containers", story: web.Ignore("jqPathExpressions: ['.spec.template.spec.containers[]']"), want: want("rule-too-broad medium")},
		{name: "Argo CD's own manager", story: web.Ignore("managedFieldsManagers: [argocd-controller]"), want: want("rule-too-broad medium")},
		{
			name: "the narrower rule keeps what a controller needs", story: web.Ignore("jsonPointers: [/spec]").SyncOptions(respect).Scale(hpa, 5),
			want: want("rule-too-broad medium", "ignored-cluster-change info Deployment/web spec.replicas by kube-controller-manager"), mentions: want("- /spec/replicas"),
		},
		{name: "one field of a container", story: web.Ignore("jsonPointers: [" + imagePointer + "]")},
	})
}
