package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestIgnoredClusterChange(t *testing.T) {
	replicas := web.Ignore("jsonPointers: [/spec/replicas]").SyncOptions(respect)
	image := web.Ignore("jsonPointers: [" + imagePointer + "]")
	runRows(t, []row{
		{
			name: "a person scales under the rule", story: replicas.Scale("kubectl", 5),
			want: want("ignored-cluster-change medium Deployment/web spec.replicas by kubectl"),
		},
		{
			name: "a person changes the image under the rule", story: image.Edit("kubectl-set", "Deployment", testapp.Container("image: 'web:2'")),
			want: want("ignored-cluster-change high Deployment/web containers[web].image by kubectl-set"), mentions: want("kubectl patch"),
		},
		{
			name: "the rule does its job", story: replicas.Scale(hpa, 5),
			want: want("ignored-cluster-change info Deployment/web spec.replicas by kube-controller-manager"),
		},
		{
			name:  "a rule in argocd-cm, by manager",
			story: web.Setting("resource.customizations.ignoreDifferences.all", "managedFieldsManagers: [kubectl]").Scale("kubectl", 5),
			want:  want("ignored-cluster-change medium Deployment/web spec.replicas by kubectl"), mentions: want("argocd-cm"),
		},
		{name: "nothing changes under the rule", story: replicas},
	})
}
