package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestImmutableField(t *testing.T) {
	newSelector := webWith("spec: {selector: {matchLabels: {app: shop}}, replicas: 3}")
	changed := web.Commit(newSelector).OutOfSync("Deployment")
	runRows(t, []row{
		{
			name: "a sync will be refused", story: changed,
			want: want("immutable-field medium Deployment/web spec.selector.matchLabels.app in c2", "pending-sync info Deployment/web spec.replicas in c2"),
		},
		{
			name: "a sync was refused", story: changed.SyncFails("Deployment", "spec.selector: Invalid value: field is immutable"),
			want: want("immutable-field medium Deployment/web spec.selector.matchLabels.app in c2", "pending-sync info Deployment/web spec.replicas in c2"), mentions: want("field is immutable"),
		},
		{
			name:  "an immutable ConfigMap",
			story: testapp.Deployed(testapp.With(testapp.Config, "immutable: true")).Commit(testapp.With(green, "immutable: true")).OutOfSync("ConfigMap"),
			want:  want("immutable-field medium ConfigMap/config data.color in c2"),
		},
		{
			name: "a sync may recreate the object", story: changed.SyncOptions("Force=true, Replace=true"),
			want: want("pending-sync info Deployment/web spec.replicas spec.selector.matchLabels.app in c2"),
		},
	})
}
