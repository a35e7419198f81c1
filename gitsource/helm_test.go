package gitsource_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// chart makes a chart whose object "values" shows its values.
func chart(name, version string, more files) files {
	return merged(files{
		"Chart.yaml":            fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		"templates/values.yaml": "kind: ConfigMap\nmetadata: {name: {{ .Chart.Name }}}\nversion: {{ .Chart.Version }}\nvalues: {{ toJson .Values }}\n",
	}, more)
}

// printing makes a chart whose object "web" has the given line of template.
func printing(line string) files {
	return chart("web", "1.0.0", files{"templates/values.yaml": "kind: ConfigMap\nmetadata: {name: web}\n" + line + "\n"})
}

func values(text string) map[string]string { return map[string]string{"web values": text} }

func TestHelmValues(t *testing.T) {
	t.Parallel()
	f := newFixture(t, merged(
		under("web", chart("web", "1.0.0", files{
			"values.yaml": "a: chart\n", "one.yaml": "{a: one, b: one}", "two.yaml": "{b: two, c: two}", "motd.txt": "hello, world",
			"env/prod.yaml": "a: prod", "env/deep/z.yaml": "a: deep", "docs.yaml": "a: first\n---\nb: second\n",
		})),
		files{"shared/east.yaml": "a: east"},
	))
	other := testgit.Init(t, f.root+"/team/values.git")
	other.Commit("Start", files{"prod/web.yaml": "a: referred", "prod/key": "text"})
	const refs = ", {ref: v, path: '', repoURL: '" + origin + "team/values.git'}]"
	f.CommitOn("next", "Move on", files{"x": "x"})

	runScenarios(t, open(t, f.options()), map[string]scenario{
		"defaults":       {source: "path: web", fields: values("a: chart")},
		"files in order": {source: "{path: web, helm: {valueFiles: [one.yaml, two.yaml]}}", fields: values("{a: one, b: two, c: two}")},
		"precedence": {
			source: `{path: web, helm: {valueFiles: [one.yaml], values: "{b: inline, c: inline, d: inline, e: inline}",
				fileParameters: [{name: e, path: motd.txt}],
				parameters: [{name: d, value: "1", forceString: true}, {name: e, value: "2", forceString: true}, {name: c, value: "3"}, {name: d, value: "4"}]}}`,
			fields: values(`{a: one, b: inline, c: 3, d: "1", e: "hello, world"}`),
		},
		"valuesObject replaces values": {source: "{path: web, helm: {values: 'b: text', valuesObject: {c: object}}}", fields: values("{a: chart, c: object}")},
		"commas, lists and escapes": {
			source: `{path: web, helm: {parameters: [{name: a, value: "x,y"}, {name: b, value: "{x,y}"}, {name: 'c\.d', value: 'x\,y'}, {name: "e[1]", value: "true"}]}}`,
			fields: values(`{a: "x,y", b: [x, "y"], c.d: "x,y", e: [null, true]}`),
		},
		"build variables": {
			source: `{path: web, targetRevision: main, helm: {values: "b: $ARGOCD_APP_NAME", valueFiles: [env/$ARGOCD_APP_NAMESPACE.yaml], parameters: [
				{name: c, value: "${ARGOCD_APP_NAME} $ARGOCD_APP_PROJECT_NAME $ARGOCD_APP_SOURCE_PATH $ARGOCD_APP_SOURCE_TARGET_REVISION $$ [$HOME$KUBE_VERSION]"},
				{name: d, value: "x$ARGOCD_APP_REVISION_SHORT $ARGOCD_APP_REVISION_SHORT_8 $ARGOCD_APP_REVISION $ARGOCD_APP_SOURCE_REPO_URL"}]}}`,
			fields: values(fmt.Sprintf(`{a: prod, b: $ARGOCD_APP_NAME, c: "team_shop retail web main $ []", d: "x%.7s %.8s %s %s"}`, f.head, f.head, f.head, fleetURL)),
		},
		"no project variable before 3.0": {source: "{path: web, helm: {parameters: [{name: a, value: x$ARGOCD_APP_PROJECT_NAME}]}}", argoCD: "2.14.1", fields: values("a: x")},
		"from the top":                   {source: "{path: web, helm: {valueFiles: [/shared/east.yaml]}}", fields: values("a: east")},
		"from above":                     {source: "{path: web, helm: {valueFiles: [../shared/east.yaml]}}", fields: values("a: east")},
		"missing, and allowed to be":     {source: "{path: web, helm: {valueFiles: [gone.yaml, 'no*.yaml'], ignoreMissingValueFiles: true}}", fields: values("a: chart")},
		"a glob":                         {source: "{path: web, helm: {valueFiles: ['env/**/*.yaml']}}", fields: values("a: deep")},
		"a listed file keeps its place":  {source: "{path: web, helm: {valueFiles: [two.yaml, '{one,two}.y*ml']}}", fields: values("{a: one, b: one, c: two}")},
		"documents in Helm 4":            {source: "{path: web, helm: {valueFiles: [docs.yaml]}}", fields: values("{a: first, b: second}")},
		"documents in Helm 3":            {source: "{path: web, helm: {valueFiles: [docs.yaml]}}", argoCD: "3.4.9", fields: values("a: first")},
		"a ref": {
			source: "[{path: web, helm: {valueFiles: [$v/$ARGOCD_APP_NAMESPACE/web.yaml], fileParameters: [{name: b, path: $v/prod/key}]}}" + refs,
			fields: values("{a: referred, b: text}"),
		},
		"a ref means the top":  {source: "[{path: web, helm: {valueFiles: [$v/shared/east.yaml]}}, {ref: v, path: shared}]", fields: values("a: east")},
		"Helm is turned off":   {source: "{path: web, helm: {releaseName: x}}", settings: map[string]string{"helm.enable": "false"}},
		"a missing file":       {source: "{path: web, helm: {valueFiles: [gone.yaml]}}", fails: "the values file gone.yaml does not exist"},
		"no glob before 3.4":   {source: "{path: web, helm: {valueFiles: ['env/*.yaml']}}", argoCD: "3.3.9", fails: "does not exist"},
		"two commits":          {source: "[{path: web, helm: {valueFiles: [$v/shared/east.yaml]}}, {ref: v, targetRevision: next}]", fails: "two commits"},
		"a forbidden scheme":   {source: "{path: web, helm: {valueFiles: ['https://example.com/v.yaml']}}", settings: map[string]string{"helm.valuesFileSchemes": ""}, fails: "does not allow"},
		"a plugin's scheme":    {source: "{path: web, helm: {valueFiles: ['secrets://v.yaml']}}", settings: map[string]string{"helm.valuesFileSchemes": "https, secrets"}, fails: "Helm plugin", unavailable: true},
		"a bad parameter":      {source: "{path: web, helm: {parameters: [{name: 'a[x]', value: " + canary + "}]}}", fails: `"a[x]"`},
		"bad inline values":    {source: "{path: web, helm: {values: 'a: *" + canary + "'}}", fails: "the Application's values"},
		"a bad release's name": {source: "{path: web, helm: {releaseName: Not_Valid}}", fails: "release name"},
	})
}

func TestHelmOutput(t *testing.T) {
	t.Parallel()
	hook := func(name, event string) string {
		return "kind: Job\nmetadata: {name: " + name + ", annotations: {helm.sh/hook: " + event + "}}\n"
	}
	const schema = `{"properties": {"key": {"pattern": "^[0-9]+$"}}, "required": ["key"]}`
	f := newFixture(t, merged(
		under("parts", chart("web", "1.0.0", files{
			"crds/thing.yaml": "kind: CustomResourceDefinition\nmetadata: {name: crd}\n", "templates/NOTES.txt": "not: [yaml",
			"templates/a.yaml":    "kind: Service\nmetadata: {name: service}\n---\nkind: Namespace\nmetadata: {name: namespace}\n---\n# nothing\n",
			"templates/hook.yaml": hook("hook", "pre-install"), "templates/tests/test.yaml": hook("test", "test"),
			"templates/ignored.yaml": configMap("ignored"), "templates/.hidden.yaml": configMap("hidden"), ".helmignore": "ignored.yaml\n",
		})),
		under("release", printing("is: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Service }} {{ .Release.Revision }} {{ .Release.IsInstall }} {{ lookup \"v1\" \"Secret\" \"\" \"\" | len }}")),
		under("cluster", printing("is: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has \"apps/v1\" }} {{ .Capabilities.APIVersions.Has \"example.com/v1\" }}")),
		under("types", printing("is: {{ typeOf .Values }} {{ toJson .Chart | contains \"\\\"name\\\"\" }} {{ .Capabilities.HelmVersion.Version | trunc 2 }}")),
		under("linked", printing("is: {{ .Files.Get \"files/east.txt\" }}")), files{"linked/files": testgit.Link("../shared"), "shared/east.txt": "east"},
		under("nulls", chart("web", "1.0.0", files{"values.yaml": "{kept: 1, dropped: 2, empty: null}"})),
		under("nested-null", chart("web", "1.0.0", files{"values.yaml": "probe: {http: 1}"})),
		under("spaces", printing("is: |\n  text  \n---\nkind: Service\nmetadata: {name: other}")),
		under("schema", chart("web", "1.0.0", files{"values.schema.json": schema})),
		under("failing", printing("{{ fail (printf \"%s is too short\" .Values.key) }}")),
		under("nested", printing("{{ tpl .Values.key . }}")),
		under("library", files{"Chart.yaml": "{apiVersion: v2, name: lib, version: 1.0.0, type: library}"}),
		under("future", files{"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '>=1.99'}"}),
		under("both", chart("web", "1.0.0", files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("kustomized")})),
	))
	is := func(text string) map[string]string { return map[string]string{"web is": text} }
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"order in Helm 4":           {source: "path: parts", names: "crd namespace web service hook test"},
		"order in Helm 3":           {source: "path: parts", argoCD: "3.4.0", names: "crd namespace web service hook test"},
		"no CRDs or tests":          {source: "{path: parts, helm: {skipCrds: true, skipTests: true}}", names: "namespace web service hook"},
		"the release":               {source: "path: release", fields: is("shop prod Helm 1 true 0")},
		"a named release":           {source: "{path: release, helm: {releaseName: east, namespace: other}}", argoCD: "3.0.0", fields: is("east other Helm 1 true 0")},
		"the destination":           {source: "path: cluster", fields: is("v1.34.3 true false")},
		"no patch before 3.3.3":     {source: "path: cluster", argoCD: "3.3.2", fields: is("v1.34 true false")},
		"a zero before 3.3":         {source: "path: cluster", argoCD: "2.14.21", fields: is("v1.34.0 true false")},
		"the source's own":          {source: "{path: cluster, helm: {kubeVersion: 1.30.2, apiVersions: [example.com/v1]}}", argoCD: "3.1.0", fields: is("v1.30.2 true true")},
		"types in Helm 4":           {source: "{path: types, helm: {version: v3}}", fields: is("common.Values false v4")},
		"types in Helm 3":           {source: "path: types", argoCD: "3.4.0", fields: is("chartutil.Values true v3")},
		"a linked folder":           {source: "path: linked", fields: is("east")},
		"nulls in Helm 3":           {source: "{path: nulls, helm: {values: 'dropped: null'}}", argoCD: "3.4.0", fields: values("{kept: 1, empty: null}")},
		"nulls in Helm 4":           {source: "{path: nulls, helm: {values: 'dropped: null'}}", fields: values("{kept: 1}")},
		"a null with no default":    {source: "{path: nested-null, helm: {values: 'probe: {tcp: null}'}}", argoCD: "3.4.0", fields: values("probe: {http: 1, tcp: null}")},
		"spaces before a separator": {source: "path: spaces", argoCD: "3.5.1", fields: is(`"text\n"`)},
		"Kustomize comes first":     {source: "path: both", names: "kustomized"},
		"no schema validation":      {source: "{path: schema, helm: {skipSchemaValidation: true}}", names: "web"},
		"a missing value":           {source: "path: schema", fails: ". lacks key"},
		"a value of a bad shape":    {source: "{path: schema, helm: {values: 'key: " + canary + "'}}", fails: ".key breaks its rule pattern"},
		"a template that fails":     {source: "{path: failing, helm: {values: 'key: " + canary + "'}}", fails: "web/templates/values.yaml:3:3): [value] is too short"},
		"a bad nested template":     {source: `{path: nested, helm: {valuesObject: {key: "` + canary + `\n{{ end }}"}}}`, fails: "unexpected {{end}}"},
		"a library":                 {source: "path: library", fails: "library chart"},
		"a newer Kubernetes":        {source: "path: future", fails: "needs Kubernetes >=1.99, not 1.34.3"},
	})
}

func TestAgainRevealsWhatIsNotRepeatable(t *testing.T) {
	t.Parallel()
	client := open(t, newFixture(t, printing(`random: x{{ randAlphaNum 20 }}
year: {{ now | date "2006" }}
implied: {{ date "Jan" "" }}
fixed: {{ toDate "2006-01-02" "2020-02-03" | date "2006-01-02" | quote }}`)).options())
	for _, argoCD := range []string{"2.14.0", "3.5.0"} {
		r := request(t, "path: .")
		r.ArgoCDVersion = argoCD
		first := render(t, client, r)
		r.Again = true
		second := render(t, client, r)
		for name, repeats := range map[string]bool{"random": false, "year": false, "implied": false, "fixed": true} {
			equal(t, argoCD+" repeats "+name, field(t, first, "web "+name) == field(t, second, "web "+name), repeats)
		}
	}
}

func TestRenderingSaysWhatRenderedIt(t *testing.T) {
	t.Parallel()
	modules, err := os.ReadFile("../go.mod")
	must(t, err)
	linked := func(module string) string {
		_, rest, _ := strings.Cut(string(modules), "\t"+module+" v")
		return strings.Fields(rest)[0]
	}
	f := newFixture(t, merged(under("web", chart("web", "1.0.0", nil)), files{
		"plain/a.yaml": configMap("a"), "plain/kustomization.yaml": "resources: [a.yaml]", "code/a.jsonnet": "[]",
	}))
	client := open(t, f.options())
	for argoCD, helm := range map[string]string{"3.4.0": "helm.sh/helm/v3", "3.5.0": "helm.sh/helm/v4"} {
		r := request(t, "[{path: web}, {ref: v}, {path: plain, directory: {include: a.yaml}}, {path: plain}, {path: code}]")
		r.ArgoCDVersion = argoCD
		rendering := render(t, client, r)
		for i, renderer := range []string{
			"Helm " + linked(helm), "", "Directory", "Kustomize API " + linked("sigs.k8s.io/kustomize/api"), "Jsonnet " + linked("github.com/google/go-jsonnet"),
		} {
			equal(t, "source", rendering.Sources[i], gitsource.RenderedSource{Revision: f.head, Renderer: renderer})
		}
		equal(t, "files", rendering.Manifests[0].File+" "+rendering.Manifests[1].File, "web/templates/values.yaml plain/a.yaml")
	}
}
