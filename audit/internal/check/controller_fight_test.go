package check_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestControllerFight(t *testing.T) {
	runRows(t, []row{
		{
			name: "an autoscaler against replicas in Git", story: web.Scale(hpa, 5).OutOfSync("Deployment"),
			want: want("controller-fight low Deployment/web spec.replicas by kube-controller-manager"), mentions: want("scales the workload to 1", "/spec/replicas"),
		},
		{
			name:  "an operator rewrites the image",
			story: web.Edit("image-controller", "Deployment", testapp.Container("image: 'web:2'")).OutOfSync("Deployment"),
			want:  want("controller-fight high Deployment/web containers[web].image by image-controller"),
		},
		{
			name: "a person does not fight back", story: web.Scale("kubectl", 5).OutOfSync("Deployment"),
			want: want("pending-sync medium Deployment/web spec.replicas by kubectl"),
		},
		{
			name: "Git leaves replicas to the autoscaler", story: testapp.Deployed(webWith("spec: {replicas: null}")).Scale(hpa, 5),
			want: want("unmanaged-field info Deployment/web spec.replicas by kube-controller-manager"),
		},
	})
}

func TestAFightBetweenTwoRounds(t *testing.T) {
	healed := func(times int) testapp.Story {
		const status = "operationState: {operation: {initiatedBy: {automated: true}, sync: {autoHealAttemptsCount: %d, resources: [{group: apps, kind: Deployment, name: web}]}}}"
		return web.Status(fmt.Sprintf(status, times))
	}
	const deployedLongAgo = "history: [{revision: c1, deployedAt: '2019-01-01T00:00:00Z'}]"
	runRows(t, []row{
		{name: "self-heal keeps running", story: healed(4).Sync(), want: want("controller-fight low Deployment/web"), mentions: want("4 times")},
		{name: "Argo CD has yet to see its own write", story: healed(4).OutOfSync("Deployment").Sync(), want: want("controller-fight low Deployment/web")},
		{
			name:  "OutOfSync outlasts the sync",
			story: healed(4).OutOfSync("Deployment").Sync().Wait(-4 * time.Minute),
			want:  want("unexplained low Deployment/web"),
		},
		{name: "two edits were healed", story: healed(2).Sync()},
		{name: "a few edits in a year", story: healed(4).Status(deployedLongAgo).Sync()},
		{name: "too many for edits", story: healed(40).Status(deployedLongAgo).Sync(), want: want("controller-fight low Deployment/web")},
		{name: "it has stopped", story: healed(40).Sync().Wait(time.Minute)},
	})
}
