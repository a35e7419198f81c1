package gitsource_test

import (
	"fmt"
	"testing"
)

func TestHelmByVersion(t *testing.T) {
	t.Parallel()
	has := func(api string) string { return fmt.Sprintf(" {{ .Capabilities.APIVersions.Has %q }}", api) }
	f := newFixture(t, merged(
		under("apis", printing("is:"+has("autoscaling/v2beta2")+has("resource.k8s.io/v1")+has("storagemigration.k8s.io/v1")+" {{ .Capabilities.HelmVersion.Version }}")),
		under("release", printing("is: {{ .Release.Name }}")),
		under("blank", printing("is: |+\n  text\n\n---\nkind: Service\nmetadata: {name: other}")),
		under("duration", printing("is: {{ durationMinutes \"2h\" }}")),
		under("remote", chart("web", "1.0.0", files{"values.schema.json": `{"$ref": "https://example.com/schema.json"}`})),
		under("urn", chart("web", "1.0.0", files{"values.schema.json": `{"$ref": "urn:example:schema"}`})),
		under("parent", chart("parent", "1.0.0", files{"Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: web, version: 1.0.0}]}"})),
		under("parent/charts/web", chart("web", "1.0.0", files{"values.yaml": "{kept: 1, probe: {http: 1, tcp: 2}}"})),
	))
	is := func(text string) map[string]string { return map[string]string{"web is": text} }
	const (
		templated = `{path: release, helm: {releaseName: '{{ lower "EAST" }}'}}`
		nulled    = "{path: parent, helm: {valuesObject: {web: {probe: {http: null}}}}}"
	)
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"the APIs of Helm 3.18":          {source: "path: apis", argoCD: "3.1.9", fields: is("true false false v3.18.4")},
		"the APIs of Helm 3.19":          {source: "path: apis", argoCD: "3.4.3", fields: is("true true false v3.19.4")},
		"the APIs of Helm 4.2":           {source: "path: apis", argoCD: "3.5.1", fields: is("false true false v4.2.1")},
		"the APIs of Helm 4.3":           {source: "path: apis", argoCD: "3.6.7", fields: is("false true true v4.3.3")},
		"a name that is a template":      {source: templated, argoCD: "3.5.8", fields: is("east")},
		"a name that is one no more":     {source: templated, argoCD: "3.5.9", fails: "is not valid"},
		"a name from the environment":    {source: `{path: release, helm: {releaseName: '{{ env "HOME" }}'}}`, fails: "repo-server", unavailable: true},
		"a name that does not parse":     {source: `{path: release, helm: {releaseName: '{{ end }}'}}`, fails: "the release name"},
		"blank lines in Helm 4.2":        {source: "path: blank", argoCD: "3.5.1", fields: is(`"text\n"`)},
		"blank lines in Helm 4.3":        {source: "path: blank", argoCD: "3.6.0", fields: is(`"text\n\n\n"`)},
		"a function of Helm 4.3":         {source: "path: duration", argoCD: "3.6.0", fields: is("120")},
		"a remote schema is passed over": {source: "path: remote", argoCD: "3.6.4", names: "web"},
		"a remote schema is refused":     {source: "path: remote", argoCD: "3.6.7", fails: "refers to https://example.com/schema.json"},
		"unless it is skipped":           {source: "{path: remote, helm: {skipSchemaValidation: true}}", argoCD: "3.6.7", names: "web"},
		"a URN is no remote schema":      {source: "path: urn", argoCD: "3.6.7", names: "web"},
		"a subchart's null in 2.14":      {source: nulled, argoCD: "2.14.21", fields: map[string]string{"web values.probe": "{http: 1, tcp: 2}"}},
		"a subchart's null in 3.0":       {source: nulled, argoCD: "3.0.0", fields: map[string]string{"web values.probe": "{tcp: 2}"}},
	})
}

func TestTheChoiceOfToolByVersion(t *testing.T) {
	t.Parallel()
	const kustomization = "{resources: [a.yaml], namePrefix: built-}"
	f := newFixture(t, merged(
		files{
			"built/kustomization.yaml": kustomization, "built/a.yaml": configMap("a"), "part/README.md": "",
			"flux/HelmChart.yaml": configMap("flux"), "late/kustomization.yaml": kustomization, "late/myChart.yaml": "", "late/a.yaml": configMap("a"),
			"early/kustomization.yaml": kustomization, "early/HelmChart.yaml": "", "early/a.yaml": configMap("a"),
			"sealed/a.yaml.sealed": configMap("sealed"), "sealed/b.yaml": configMap("plain"),
			"pinned/kustomization.yaml": "helmCharts: [{name: web, nameTemplate: '{{ lower \"EAST\" }}', kubeVersion: 1.20.0, apiVersions: [example.com/v1]}]",
		},
		under("pinned/charts/web", printing(`apiVersion: v1
is: {{ .Release.Name }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}`)),
	))
	const (
		emptyBlock = "[{path: built, directory: {}}, {ref: v}]"
		anyName    = "{path: sealed, directory: {disableExtensionFilter: true}}"
		component  = "{path: built, kustomize: {components: [../part], ignoreMissingComponents: true}}"
	)
	client := open(t, f.options())
	runScenarios(t, client, map[string]scenario{
		"an empty block in sources counts":  {source: emptyBlock, argoCD: "3.5.1", names: "a"},
		"and then does not":                 {source: emptyBlock, argoCD: "3.5.2", names: "built-a"},
		"a switch alone is no block":        {source: "{path: sealed, kustomize: {forceCommonLabels: true}}", names: "plain"},
		"a name that ends like a chart's":   {source: "path: flux", fails: "HelmChart.yaml makes Argo CD take the folder for a Helm chart"},
		"it beats an earlier kustomization": {source: "path: late", fails: "myChart.yaml"},
		"and loses to a later one":          {source: "path: early", names: "built-a"},
		"any extension":                     {source: anyName, argoCD: "3.6.0", names: "sealed plain"},
		"not before 3.6":                    {source: anyName, argoCD: "3.5.1", names: "plain"},
		"a folder that is no component":     {source: component, argoCD: "3.6.0", names: "built-a"},
		"fails before 3.6":                  {source: component, argoCD: "3.5.1", fails: "kustomization"},
		"a chart's own cluster wins": {
			source:   "{path: pinned, kustomize: {kubeVersion: 1.30.0, apiVersions: [other.example.com/v1]}}",
			settings: buildOptions("--enable-helm"), fields: map[string]string{"web is": "east 20 true"},
		},
	})
	reported := request(t, "{path: built, directory: {}}")
	reported.SourceTypes = []string{"Directory"}
	equal(t, "what Argo CD reports", names(t, render(t, client, reported)), "a")
}
