package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestOrphanedResource(t *testing.T) {
	kept := testapp.With(testapp.Web, testapp.Annotated("compare-options", "IgnoreExtraneous"))
	runRows(t, []row{
		{
			name: "IgnoreExtraneous keeps a workload alive", story: testapp.Deployed(testapp.Config, kept).Commit(testapp.Config).Sync(),
			want: want("orphaned-resource medium Deployment/web in c2"), mentions: want("IgnoreExtraneous"),
		},
		{
			name: "a CRD is never pruned", story: testapp.Deployed(testapp.Config, testapp.WidgetCRD).Commit(testapp.Config).Sync(),
			want: want("orphaned-resource medium CustomResourceDefinition/widgets.example.com in c2"), mentions: want("deletes every object of its kind"),
		},
		{
			name:  "it has the mark of a former tracking method",
			story: nothing.Version("2.14.0").Commit(testapp.Config, testapp.Web).Sync().Version("3.5.1").Commit(testapp.Web).Sync(),
			want:  want("orphaned-resource low ConfigMap/config in c2"),
		},
		{name: "it was pruned", story: testapp.Deployed(testapp.Config, testapp.Web).Commit(testapp.Config).Sync().Delete("Deployment")},
		{
			name:  "it moved to another Application",
			story: testapp.Deployed(testapp.Config, testapp.WidgetCRD).Commit(testapp.Config).Sync().OtherApplication("crds", testapp.WidgetCRD),
		},
	})
}
