package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestCopiedTracking(t *testing.T) {
	const duplicate = "{apiVersion: v1, kind: ConfigMap, data: {color: blue}, metadata: {name: config-copy, "
	labelled := duplicate + "labels: {app.kubernetes.io/instance: shop}}}"
	byLabel := nothing.Version("2.14.0").Commit(testapp.Config).Sync()
	copied := byLabel.Create("reflector", labelled).OutOfSync("ConfigMap/config-copy")
	runRows(t, []row{
		{
			name: "a controller copies the label", story: copied,
			want: want("copied-tracking low ConfigMap/config-copy by reflector"), mentions: want("copied from ConfigMap shop/config", "Do not prune"),
		},
		{
			name: "auto-sync would prune the copy", story: copied.AutoSync("prune: true"),
			want: want("copied-tracking medium ConfigMap/config-copy by reflector"),
		},
		{
			name: "with no managedFields, history tells a copy", story: copied.WithoutManagedFields(),
			want: want("copied-tracking low ConfigMap/config-copy"),
		},
		{
			name:  "the copy has an owner",
			story: byLabel.Create("reflector", testapp.With(labelled, "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: config, uid: a}]}")),
		},
		{
			name:  "the copy is marked to be disregarded",
			story: byLabel.Create("reflector", testapp.With(labelled, testapp.Annotated("compare-options", "IgnoreExtraneous"))),
		},
		{
			name:  "a copied annotation names the original",
			story: config.Create("reflector", duplicate+"annotations: {argocd.argoproj.io/tracking-id: 'shop:/ConfigMap:shop/config'}}}"),
		},
	})
}
