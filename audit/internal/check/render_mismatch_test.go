package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestRenderMismatch(t *testing.T) {
	rendering := func(manifests ...string) testapp.Story {
		return config.Commit(manifests...).WithoutHistory()
	}
	const onlyConfig = "resources: [{kind: ConfigMap, namespace: shop, name: config, status: Synced}]"
	runRows(t, []row{
		{name: "we render another value", story: rendering(green), want: want("render-mismatch info ConfigMap/config data.color")},
		{
			name: "we render an object that Argo CD does not", story: rendering(testapp.Config, testapp.Web).Status(onlyConfig),
			want: want("render-mismatch info Deployment/web"),
		},
		{name: "Argo CD renders an object that we do not", story: rendering().Status(onlyConfig), want: want("render-mismatch info ConfigMap/config")},
		{name: "without Git there is no render to doubt", story: rendering(green).WithoutGit()},
	})
}
