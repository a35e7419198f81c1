package gitsource_test

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

func TestMappedPlugins(t *testing.T) {
	t.Parallel()
	f := newFixture(t, merged(under("app/charts/web", chart("web", "1.0.0", nil)), files{
		"app/kustomization.yaml": "helmCharts: [{name: web, releaseName: web}]",
		"plain/deep/a.yaml":      configMap("deep"),
	}))
	options := f.options()
	options.Plugins = []gitsource.Plugin{
		{Name: "with-helm", Renderer: "kustomize", BuildOptions: "--enable-helm"},
		{Name: "without-helm", Renderer: "kustomize"},
		{Name: "chart", Renderer: "helm"},
		{Renderer: "directory", Directory: &spec.Directory{Recurse: true}},
	}
	client := open(t, options)
	runScenarios(t, client, map[string]scenario{
		"Kustomize with its flags": {source: "{path: app, plugin: {name: with-helm, env: [{name: A, value: b}]}}", fields: version("1.0.0")},
		"Helm":                     {source: "{path: app/charts/web, plugin: {name: chart}}", fields: version("1.0.0")},
		"one with no name":         {source: "{path: plain, plugin: {}}", names: "deep"},
		"a mapping that fails":     {source: "{path: app, plugin: {name: without-helm}}", fails: "needs --enable-helm in the mapping's buildOptions", unavailable: true},
		"one that is not mapped":   {source: "{path: app, plugin: {name: vault}}", fails: "needs the config management plugin vault", unavailable: true},
	})
	discovered := request(t, "path: plain")
	discovered.SourceTypes = []string{"Plugin"}
	rendering := render(t, client, discovered)
	equal(t, "objects", names(t, rendering), "deep")
	equal(t, "the renderer says so", strings.HasSuffix(rendering.Sources[0].Renderer, " in place of a plugin"), true)
}

func TestBadPluginMappings(t *testing.T) {
	t.Parallel()
	for want, plugin := range map[string]gitsource.Plugin{
		`"Kustomize" is no renderer`: {Renderer: "Kustomize"},
		"options for kustomize":      {Renderer: "helm", BuildOptions: "--enable-helm"},
		"its renderer is directory":  {Renderer: "directory", Helm: &spec.Helm{}},
	} {
		_, err := gitsource.Open(gitsource.Options{Plugins: []gitsource.Plugin{plugin}})
		wantError(t, err, want, false)
	}
}
