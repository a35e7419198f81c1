package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestSharedResource(t *testing.T) {
	const taken = "metadata: {annotations: {argocd.argoproj.io/tracking-id: 'other:/ConfigMap:shop/config'}}"
	shared := config.OtherApplication("other", green)
	runRows(t, []row{
		{name: "both have it in Git", story: shared, want: want("shared-resource low ConfigMap/config"), mentions: want("argocd/other")},
		{
			name:  "the other has overwritten a value",
			story: shared.Edit("argocd-controller", "ConfigMap", taken+"\ndata: {color: green}").OutOfSync("ConfigMap"),
			want:  want("shared-resource medium ConfigMap/config data.color metadata.annotations.argocd.argoproj.io/tracking-id"),
		},
		{
			name: "two equal CRDs do no harm", story: testapp.Deployed(testapp.WidgetCRD).OtherApplication("other", testapp.WidgetCRD),
			want: want("shared-resource info CustomResourceDefinition/widgets.example.com"),
		},
		{name: "the other has another object", story: config.OtherApplication("other", testapp.Web)},
	})
}
