package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestUnmanagedField(t *testing.T) {
	edit := func(patch string) testapp.Story { return web.Edit("kubectl-edit", "Deployment", patch) }
	debug := edit(testapp.Container("env: [{name: DEBUG, value: '1'}]"))
	runRows(t, []row{
		{name: "a variable", story: debug, want: want("unmanaged-field medium Deployment/web containers[web].env[DEBUG] by kubectl-edit")},
		{name: "it outlives a sync", story: debug.Sync(), want: want("unmanaged-field medium Deployment/web containers[web].env[DEBUG] by kubectl-edit")},
		{name: "without Git", story: debug.WithoutGit(), want: want("unmanaged-field medium Deployment/web containers[web].env[DEBUG] by kubectl-edit")},
		{
			name: "without managedFields", story: debug.WithoutManagedFields(),
			want: want("unmanaged-field medium Deployment/web containers[web].env[DEBUG]"),
		},
		{
			name: "a label", story: edit("metadata: {labels: {team: a}}"),
			want: want("unmanaged-field low Deployment/web metadata.labels.team by kubectl-edit"),
		},
		{
			name: "a container", story: edit(testapp.Pod("containers: [{name: shell, image: 'shell:1'}]")),
			want: want("unmanaged-field high Deployment/web containers[shell] by kubectl-edit"),
		},
		{
			name: "a privileged container", story: edit(testapp.Container("securityContext: {privileged: true}")),
			want: want("unmanaged-field critical Deployment/web containers[web].securityContext.privileged by kubectl-edit"),
		},
		{
			name: "a default that was changed", story: edit("spec: {revisionHistoryLimit: 1}"),
			want: want("unmanaged-field medium Deployment/web spec.revisionHistoryLimit by kubectl-edit"),
		},
		{name: "a default that was spelt out", story: edit("spec: {revisionHistoryLimit: 10}")},
		{name: "a rollout restart", story: edit("spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}")},
		{name: "a finalizer", story: web.Edit("example-controller", "Deployment", "metadata: {finalizers: [example.com/a]}")},
	})
}
