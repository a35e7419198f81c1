package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestAdmissionRewrite(t *testing.T) {
	mirrored := testapp.Container("image: 'mirror.example.com/web:1'")
	admitted := web.Create("helm", testapp.Webhook)
	runRows(t, []row{
		{
			name: "a webhook rewrites the image", story: admitted.Unrecorded("Deployment", mirrored).OutOfSync("Deployment"),
			want: want("admission-rewrite low Deployment/web containers[web].image"), mentions: want("mutator.example.com"),
		},
		{
			name:  "a server-side diff runs the webhook too, and says Synced",
			story: admitted.App(testapp.Annotated("compare-options", "ServerSideDiff=true")).Unrecorded("Deployment", mirrored),
			want:  want("admission-rewrite low Deployment/web containers[web].image"),
		},
		{name: "a webhook that changes nothing", story: admitted},
		{
			name: "a change in Git is not the webhook's", story: admitted.Commit(newImage).OutOfSync("Deployment"),
			want: want("pending-sync info Deployment/web containers[web].image in c2"),
		},
		{
			name: "a person's change is not the webhook's", story: admitted.Edit("kubectl-set", "Deployment", mirrored).OutOfSync("Deployment"),
			want: want("pending-sync high Deployment/web containers[web].image by kubectl-set"),
		},
	})
}
