package check_test

import "testing"

func TestUnexplained(t *testing.T) {
	runRows(t, []row{
		{name: "OutOfSync with no difference", story: web.OutOfSync("Deployment"), want: want("unexplained low Deployment/web")},
		{
			name: "Synced despite an edit", story: config.Edit("kubectl-edit", "ConfigMap", "data: {color: red}"),
			want: want("unexplained medium ConfigMap/config data.color by kubectl-edit"),
		},
		{
			name:  "OutOfSync half a minute after a sync",
			story: web.OutOfSync("Deployment").Status("operationState: {finishedAt: '2020-01-06T09:50:30Z'}").Live(),
			want:  want("unexplained info Deployment/web"),
		},
		{name: "OutOfSync during a sync", story: web.SyncRuns("syncing").OutOfSync("Deployment")},
		{name: "OutOfSync, and Git was not read", story: web.OutOfSync("Deployment").WithoutGit()},
	})
}
