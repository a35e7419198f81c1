package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestDuplicateDefinition(t *testing.T) {
	runRows(t, []row{
		{name: "an object twice, alike", story: testapp.Deployed(testapp.Config, testapp.Config), want: want("duplicate-definition low ConfigMap/config")},
		{
			name: "an object twice, with other values", story: testapp.Deployed(testapp.Config, green),
			want: want("duplicate-definition medium ConfigMap/config"), mentions: want("deploy/2.yaml, wins over deploy/1.yaml"),
		},
		{
			name: "a variable twice", story: testapp.Deployed(webWith(testapp.Container("env: [{name: A, value: a}, {name: A, value: b}]"))),
			want: want("duplicate-definition low Deployment/web containers[web].env[A]"),
		},
		{name: "one name in two namespaces", story: testapp.Deployed(testapp.Config, testapp.With(green, "metadata: {namespace: other}"))},
		{
			name:  "one port number with two protocols",
			story: testapp.Deployed(webWith(testapp.Container("ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]"))),
		},
	})
}
