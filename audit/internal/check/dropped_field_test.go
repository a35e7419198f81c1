package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestDroppedField(t *testing.T) {
	runRows(t, []row{
		{
			name: "a misspelt field", story: testapp.Deployed(webWith(testapp.Container("imagePulPolicy: Always"))).OutOfSync("Deployment"),
			want: want("dropped-field medium Deployment/web containers[web].imagePulPolicy"), mentions: want("Did you mean spec.template.spec.containers[web].imagePullPolicy"),
		},
		{
			name: "a field at the wrong level", story: testapp.Deployed(webWith(testapp.Container("hostname: a"))).OutOfSync("Deployment"),
			want: want("dropped-field medium Deployment/web containers[web].hostname"), mentions: want("Did you mean spec.template.spec.hostname"),
		},
		{
			name:  "a field behind a feature gate",
			story: testapp.Deployed(webWith(testapp.Pod("hostnameOverride: a"))).Unrecorded("Deployment", testapp.Pod("hostnameOverride: null")).OutOfSync("Deployment"),
			want:  want("dropped-field medium Deployment/web hostnameOverride"), mentions: want("feature gate"),
		},
		{
			name: "a zero that Argo CD shows", story: testapp.Deployed(webWith(testapp.Pod("hostNetwork: false"))).OutOfSync("Deployment"),
			want: want("dropped-field low Deployment/web hostNetwork"),
		},
		{name: "a zero that Argo CD does not show", story: testapp.Deployed(webWith(testapp.Pod("hostNetwork: false")))},
		{
			name: "a new field that has not been synced", story: web.Commit(webWith(testapp.Pod("hostname: a"))).OutOfSync("Deployment"),
			want: want("pending-sync info Deployment/web hostname in c2"),
		},
	})
}
