package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestEquivalentValue(t *testing.T) {
	milliCPU := testapp.Deployed(webWith(testapp.Container("resources: {limits: {cpu: 1000m}}")))
	twoParts := widgets.Commit(testapp.With(testapp.Widget, "spec: {parts: [{name: a}, {name: b}]}")).Sync()
	runRows(t, []row{
		{
			name: "a quantity that Argo CD shows", story: milliCPU.OutOfSync("Deployment"),
			want: want("equivalent-value low Deployment/web containers[web].resources.limits.cpu"), mentions: want(`cpu: "1"`),
		},
		{name: "a quantity that Argo CD normalises", story: milliCPU},
		{
			name:  "an operator sorts a list",
			story: twoParts.Edit("widget-operator", "Widget", "spec: {parts: [{name: b}, {name: a}]}").OutOfSync("Widget"),
			want:  want("equivalent-value low Widget/widget spec.parts"),
		},
		{
			name:  "another quantity is no spelling",
			story: milliCPU.Commit(webWith(testapp.Container("resources: {limits: {cpu: 100m}}"))).OutOfSync("Deployment"),
			want:  want("pending-sync info Deployment/web containers[web].resources.limits.cpu in c2"),
		},
	})
}
