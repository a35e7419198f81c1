package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestParameterOverride(t *testing.T) {
	parameter := func(name string) string {
		return "spec: {source: {helm: {parameters: [{name: " + name + ", value: b}]}}}"
	}
	override := func(name string) testapp.Story { return web.Edit("argocd-server", "Application", parameter(name)) }
	runRows(t, []row{
		{
			name: "an image's tag", story: override("image.tag"),
			want: want("parameter-override high Application/shop spec.source.helm.parameters[image.tag] by argocd-server"),
		},
		{
			name: "an image's tag in one word", story: override("imageTag"),
			want: want("parameter-override high Application/shop spec.source.helm.parameters[imageTag] by argocd-server"),
		},
		{
			name: "stage is no tag", story: override("stage"),
			want: want("parameter-override medium Application/shop spec.source.helm.parameters[stage] by argocd-server"),
		},
		{
			name: "a pull policy is no image", story: override("image.pullPolicy"),
			want: want("parameter-override medium Application/shop spec.source.helm.parameters[image.pullPolicy] by argocd-server"),
		},
		{name: "the Application's own manifest has it", story: web.App(parameter("image.tag"))},
		{name: "an edit that overrides nothing", story: web.Edit("argocd-server", "Application", "spec: {syncPolicy: {automated: {}}}")},
	})
}
