package check_test

import (
	"testing"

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
