package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestUntrackedResource(t *testing.T) {
	byHand := func(manifest string) testapp.Story { return web.Create("kubectl-create", manifest) }
	runRows(t, []row{
		{name: "a ConfigMap", story: byHand(testapp.Config), want: want("untracked-resource medium ConfigMap/config by kubectl-create")},
		{name: "a workload", story: byHand(webWith("metadata: {name: debug}")), want: want("untracked-resource high Deployment/debug by kubectl-create")},
		{
			name: "a Secret", story: byHand("{apiVersion: v1, kind: Secret, metadata: {name: login}, type: Opaque}"),
			want: want("untracked-resource low Secret/login by kubectl-create"),
		},
		{name: "another deployer's", story: web.Create("helm", testapp.Config), want: want("untracked-resource info ConfigMap/config by helm")},
		{name: "a controller's", story: web.Create("example-controller", testapp.Config)},
		{
			name:  "one with an owner",
			story: byHand(testapp.With(testapp.Config, "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: a}]}")),
		},
		{name: "one in another namespace", story: byHand(testapp.With(testapp.Config, "metadata: {namespace: other}"))},
		{name: "one that another Application has in Git", story: byHand(testapp.Config).OtherApplication("z", testapp.Config)},
	})
}
