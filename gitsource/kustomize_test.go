package gitsource_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftaudit/driftaudit/internal/testgit"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
`

func buildOptions(options string) map[string]string {
	return map[string]string{"kustomize.buildOptions": options}
}

func TestKustomizeOverrides(t *testing.T) {
	t.Parallel()
	component := func(name string) files {
		return under("parts/"+name, files{"kustomization.yaml": "kind: Component\nresources: [a.yaml]", "a.yaml": configMap(name)})
	}
	f := newFixture(t, merged(component("one"), component("two"), files{
		"base/kustomization.yaml":    "resources: [web.yaml]",
		"base/web.yaml":              deployment,
		"prod/kustomization.yml":     "bases: [../base]\nnamePrefix: old-\nimages: [{name: web, newName: mirror/web, newTag: '2'}]\nreplicas: [{name: web, count: 2}]\ncommonAnnotations: {team: file}\nlabels: [{pairs: {tier: file}}]",
		"outside/kustomization.yaml": "resources: [../base/web.yaml]",
		"managed/kustomization.yaml": "resources: [../base]\nbuildMetadata: [managedByLabel]",
		"plugin/kustomization.yaml":  "generators: [ksops.yaml]",
		"plugin/ksops.yaml":          "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata:\n  name: x\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ksops}'\n",
		"missing/kustomization.yaml": "resources: [../deeper]",
		"linked/kustomization.yaml":  testgit.Link("real.yaml"),
		"linked/real.yaml":           "resources: [../base, app@v1/a.yaml]",
		"linked/app@v1/a.yaml":       configMap("odd"),
		"deeper/kustomization.yaml":  "resources: [gone.yaml]",
	}))
	image := func(name string) map[string]string {
		return map[string]string{"old-web spec.template.spec.containers": "[{name: web, image: '" + name + "'}]"}
	}
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"as it stands":       {source: "path: prod", fields: image("mirror/web:2")},
		"names are replaced": {source: "{path: prod, kustomize: {namePrefix: a-, nameSuffix: -z, namespace: east}}", fields: map[string]string{"a-web-z metadata.namespace": "east"}},
		"a linked file":      {source: "{path: linked, kustomize: {namePrefix: a-}}", names: "a-odd a-web"},
		"no namespace":       {source: "path: base", fields: map[string]string{"web metadata": "name: web"}},
		"an image's tag":     {source: "{path: prod, kustomize: {images: ['web:$ARGOCD_APP_NAMESPACE']}}", fields: image("web:prod")},
		"an image's name":    {source: "{path: prod, kustomize: {images: ['web=other:5000/web:*']}}", fields: image("other:5000/web:2")},
		"an image's digest":  {source: "{path: prod, kustomize: {images: ['web=*@sha256:abc']}}", fields: image("mirror/web@sha256:abc")},
		"replicas":           {source: "{path: prod, kustomize: {replicas: [{name: web, count: '5'}]}}", fields: map[string]string{"old-web spec.replicas": "5"}},
		"labels": {
			source: "{path: base, kustomize: {commonLabels: {env: $ARGOCD_APP_NAMESPACE}}}",
			fields: map[string]string{"web spec.selector.matchLabels": "{app: web, env: prod}"},
		},
		"labels on templates": {
			source: "{path: base, kustomize: {commonLabels: {env: x}, labelWithoutSelector: true, labelIncludeTemplates: true}}",
			fields: map[string]string{"web spec.selector.matchLabels": "app: web", "web spec.template.metadata.labels": "{app: web, env: x}"},
		},
		"forced": {
			source: "{path: prod, kustomize: {commonLabels: {tier: app}, labelWithoutSelector: true, forceCommonLabels: true, commonAnnotations: {team: $ARGOCD_APP_NAME}, forceCommonAnnotations: true}}",
			fields: map[string]string{"old-web metadata.labels": "tier: app", "old-web metadata.annotations": "team: $ARGOCD_APP_NAME"},
		},
		"expanded annotations": {
			source: `{path: base, kustomize: {commonAnnotations: {app: '"$ARGOCD_APP_NAME"'}, commonAnnotationsEnvsubst: true}}`,
			fields: map[string]string{"web metadata.annotations": "app: team_shop"},
		},
		"patches": {
			source: `{path: base, kustomize: {patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}]}}`,
			fields: map[string]string{"web spec.paused": "true"},
		},
		"components":         {source: "{path: base, kustomize: {components: [../parts/two, ../parts/gone], ignoreMissingComponents: true}}", names: "two web"},
		"components by glob": {source: "{path: base, kustomize: {components: ['../parts/*']}}", names: "one two web"},
		"no load restrictor": {source: "path: outside", settings: buildOptions("--network --load-restrictor LoadRestrictionsNone"), names: "web"},
		"no reordering":      {source: "{path: base, kustomize: {components: [../parts/one]}}", settings: buildOptions("--reorder=none"), names: "web one"},
		"a known version":    {source: "{path: base, kustomize: {version: v4}}", settings: map[string]string{"kustomize.path.v4": "/bin/k4"}, names: "web"},
		"a version's options before 3.2": {
			source: "{path: outside, kustomize: {version: v4}}", argoCD: "3.1.0", names: "web",
			settings: map[string]string{"kustomize.path.v4": "/bin/k4", "kustomize.buildOptions.v4": "--load_restrictor none"},
		},
		"the bundled version": {source: "path: managed", argoCD: "3.0.1", fields: map[string]string{"web metadata.labels": "app.kubernetes.io/managed-by: kustomize-v5.6.0"}},

		"an unknown version":  {source: "{path: base, kustomize: {version: v4}}", fails: "not registered"},
		"the load restrictor": {source: "path: outside", fails: "file 'base/web.yaml' is not in or below 'outside'"},
		"a label twice":       {source: "{path: prod, kustomize: {commonLabels: {tier: app}, labelWithoutSelector: true}}", fails: "forceCommonLabels"},
		"an annotation twice": {source: "{path: prod, kustomize: {commonAnnotations: {team: app}}}", fails: "forceCommonAnnotations"},
		"a bare image":        {source: "{path: prod, kustomize: {images: [web]}}", fails: "no tag"},
		"a missing component": {source: "{path: base, kustomize: {components: [../parts/gone]}}", fails: "parts/gone"},
		"a missing file":      {source: "path: missing", fails: "deeper/gone.yaml: file does not exist"},
		"a plugin":            {source: "path: plugin", settings: buildOptions("--enable-alpha-plugins --enable-exec"), fails: "Kustomize plugin", unavailable: true},
	})
}

func TestKustomizeRemotes(t *testing.T) {
	t.Parallel()
	uses := func(entry string) string { return "resources: ['" + entry + "']" }
	f := newFixture(t, files{
		"slashes/kustomization.yaml": uses(origin+"team/bases.git//web?ref=v1") + "\nbuildMetadata: [originAnnotations]",
		"short/kustomization.yaml":   uses(origin + "team/bases/web"),
		"ssh/kustomization.yaml":     uses("git@git.example.com:team/bases.git/nested?version=main&timeout=90s"),
		"file/kustomization.yaml":    uses(origin+"raw/main/a.yaml") + "\npatches: [{path: '" + origin + "raw/main/patch.yaml'}]\nconfigMapGenerator: [{name: g, files: ['" + origin + "raw/main/latest'], options: {disableNameSuffixHash: true}}]",
		"bare/kustomization.yaml":    uses(origin + "raw/main/latest"),
		"plugin/kustomization.yaml":  uses(origin+"raw/main/a.yaml") + "\ntransformers: [t.yaml]",
		"plugin/t.yaml":              "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: '" + origin + "raw/main/patch.yaml'}",
		"down/kustomization.yaml":    uses(origin + "team/gone.git//web"),
		"no-tag/kustomization.yaml":  uses(origin + "team/bases.git//web?ref=v9"),
		"local/kustomization.yaml":   uses("file:///srv/bases.git"),
		"prying/kustomization.yaml":  uses(origin + "team/bases.git//prying"),
	})
	bases := testgit.Init(t, filepath.Join(f.root, "team", "bases.git"))
	bases.Commit("One", files{
		"web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": configMap("old"),
		"nested/kustomization.yaml": uses("../web"), "prying/kustomization.yaml": uses("../../@source/short"),
	})
	bases.Git("tag", "v1")
	bases.Commit("Two", files{"web/a.yaml": configMap("new")})
	raw := filepath.Join(f.root, "raw", "main")
	must(t, os.MkdirAll(raw, 0o750))
	for name, text := range (files{"a.yaml": configMap("raw"), "latest": configMap("latest"), "patch.yaml": configMap("raw", "patched: here")}) {
		must(t, os.WriteFile(filepath.Join(raw, name), []byte(text), 0o600))
	}
	options := f.options()
	options.WorkerCommand = workerCommand(t)
	runScenarios(t, open(t, options), map[string]scenario{
		"a base at a tag": {source: "path: slashes", fields: map[string]string{
			"old metadata.annotations": `config.kubernetes.io/origin: "path: web/a.yaml\nrepo: ` + origin + `team/bases.git\nref: v1\n"`,
		}},
		"a base at HEAD":      {source: "path: short", names: "new"},
		"a base over SSH":     {source: "path: ssh", names: "new"},
		"files":               {source: "path: file", fields: map[string]string{"raw data.patched": "here", "g data.latest": "|\n  apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: latest\n  data: {}\n"}},
		"a file of no type":   {source: "path: bare", names: "latest"},
		"a built-in's URL":    {source: "path: plugin", fields: map[string]string{"raw data.patched": "here"}},
		"a base that is down": {source: "path: down", fails: "the remote base " + origin + "team/gone.git//web", unavailable: true},
		"a missing tag":       {source: "path: no-tag", fails: "no branch or tag v9"},
		"a local base":        {source: "path: local", fails: "local path", unavailable: true},
		"a base that pries":   {source: "path: prying", fails: "leads outside the repository"},
	})
}

func TestKustomizeInflatesCharts(t *testing.T) {
	t.Parallel()
	web := chart("web", "1.0.0", files{
		"values.yaml":           "{a: chart, b: chart}",
		"templates/values.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\nin: {{ .Release.Namespace }}\nvalues: {{ toJson .Values }}\n",
		"crds/crd.yaml":         "apiVersion: v1\nkind: Thing\nmetadata: {name: crd}\n",
	})
	home := "helmGlobals: {chartHome: ../charts}\n"
	f := newFixture(t, merged(under("charts/web", web), files{
		"base/kustomization.yaml":      home + "helmCharts: [{name: web, releaseName: web, valuesInline: {a: inline}, additionalValuesFiles: [more.yaml]}]",
		"base/more.yaml":               "c: more",
		"east/kustomization.yaml":      "{namespace: east, namePrefix: east-, resources: [../base]}",
		"west/kustomization.yaml":      "{namespace: west, namePrefix: west-, resources: [../base]}",
		"all/kustomization.yaml":       "resources: [../east, ../west, ../base]",
		"merge/kustomization.yaml":     home + "helmCharts: [{name: web, includeCRDs: true, valuesFile: v.yaml, valuesMerge: merge, valuesInline: {a: inline, c: inline}}]",
		"merge/v.yaml":                 "a: file",
		"generator/kustomization.yaml": "generators: [g.yaml]",
		"generator/g.yaml":             "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: web, releaseName: generated, chartHome: ../charts}",
		"pulled/kustomization.yaml":    "helmCharts: [{name: web, releaseName: pulled, repo: '" + origin + "charts', version: 1.0.0}]",
	}))
	writeChartRepository(t, filepath.Join(f.root, "charts"), "", map[string]files{"web-1.0.0": web})
	enabled := buildOptions("--enable-helm")
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"values": {source: "path: base", settings: enabled, names: "web", fields: values("{a: inline, b: chart, c: more}")},
		"merged values, and CRDs": {
			source: "path: merge", settings: enabled, names: "release-name crd",
			fields: map[string]string{"release-name values": "{a: file, b: chart, c: inline}"},
		},
		"Helm is told each overlay's namespace": {
			source: "path: all", settings: enabled,
			fields: map[string]string{"east-web in": "east", "west-web in": "west", "web in": "default", "east-web metadata": "name: east-web"},
		},
		"before 3.3 it is set afterwards": {
			source: "path: east", settings: enabled, argoCD: "3.2.0",
			fields: map[string]string{"east-web in": "default", "east-web metadata.namespace": "east"},
		},
		"a generator":       {source: "path: generator", settings: enabled, names: "generated"},
		"from a repository": {source: "path: pulled", settings: enabled, names: "pulled"},
		"not enabled":       {source: "path: base", fails: "--enable-helm"},
	})
}

func TestOneBuildsSchemaDoesNotReachAnother(t *testing.T) {
	t.Parallel()
	const schema = `{"definitions": {"v1.Thing": {"type": "object",
		"properties": {"parts": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}},
		"x-kubernetes-group-version-kind": [{"group": "example.com", "kind": "Thing", "version": "v1"}]}}}`
	const thing = "{apiVersion: example.com/v1, kind: Thing, metadata: {name: thing}, parts: [{name: "
	content := files{
		"all.yaml":           deployment + "---\n" + thing + "a}]}",
		"patch.yaml":         "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: side}]}}}}\n---\n" + thing + "b}]}",
		"kustomization.yaml": "resources: [all.yaml]\npatches: [{path: patch.yaml}]\n",
		"schema.json":        schema,
	}
	custom := merged(content, files{"kustomization.yaml": content["kustomization.yaml"] + "openapi: {path: schema.json}"})
	f := newFixture(t, merged(under("plain", content), under("custom", custom)))
	const containers, parts = "web spec.template.spec.containers", "thing parts"
	plain := scenario{source: "path: plain", fields: map[string]string{containers: "[{name: side}, {name: web, image: 'web:1'}]", parts: "[{name: b}]"}}
	withSchema := scenario{source: "path: custom", fields: map[string]string{parts: "[{name: b}, {name: a}]"}}
	for _, s := range []scenario{plain, withSchema, plain} {
		s.check(t, open(t, f.options()))
	}
}

func TestKustomizeErrorsQuoteNoContent(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {value: " + canary + "}\n"
	broken := map[string]files{
		"literal":      {"kustomization.yaml": "secretGenerator: [{name: s, literals: [a=" + canary + ", " + canary + "]}]"},
		"repeated":     {"kustomization.yaml": "secretGenerator: [{name: s, literals: [a=" + canary + ", a=" + canary + "]}]"},
		"bad key":      {"kustomization.yaml": "secretGenerator: [{name: s, envs: [env]}]", "env": "a=\xff" + canary},
		"nameless":     {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": "apiVersion: v1\nkind: Secret\nstringData: {value: " + canary + "}"},
		"kindless":     {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": "metadata: {name: s}\nstringData: {value: " + canary + "}"},
		"scalar":       {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": canary},
		"twice":        {"kustomization.yaml": "resources: [a.yaml, b.yaml]", "a.yaml": secret, "b.yaml": secret},
		"bad patch":    {"kustomization.yaml": "resources: [a.yaml]\npatches: [{patch: 'value: " + canary + "'}]", "a.yaml": secret},
		"old patch":    {"kustomization.yaml": "resources: [a.yaml]\npatchesStrategicMerge: ['value: " + canary + "']", "a.yaml": secret},
		"no target":    {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: b.yaml}]", "a.yaml": deployment, "b.yaml": secret},
		"needs target": {"kustomization.yaml": "resources: [a.yaml]\npatches: [{patch: '[{op: add, path: /a, value: " + canary + "}]'}]", "a.yaml": secret},
		"failed test":  {"kustomization.yaml": "resources: [a.yaml]\npatches: [{target: {kind: Secret}, patch: '[{op: test, path: /a/b, value: " + canary + "}]'}]", "a.yaml": secret},
		"wrong type":   {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: b.yaml}]", "a.yaml": secret, "b.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: [" + canary + "]"},
		"replacement":  {"kustomization.yaml": "resources: [a.yaml]\nreplacements: [{source: {kind: Secret, fieldPath: stringData.value, options: {delimiter: /, index: 5}}, targets: [{select: {kind: Secret}}]}]", "a.yaml": secret},
		"merge":        {"kustomization.yaml": "secretGenerator: [{name: s, behavior: merge, literals: [a=" + canary + "]}]"},
		"same key":     {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": secret + "stringData: {other: " + canary + "}"},
	}
	causes := map[string]string{
		"bad key": "a line is not valid UTF-8", "merge": "target s does not exist; cannot merge or replace", "nameless": "a.yaml: missing metadata.name",
		"twice": "b.yaml: may not add resource with an already registered id", "literal": "expected key=value",
	}
	all, scenarios := files{}, map[string]scenario{}
	for name, content := range broken {
		all, scenarios[name] = merged(all, under(name, content)), scenario{source: "path: " + name, fails: cmp.Or(causes[name], " ")}
	}
	runScenarios(t, open(t, newFixture(t, all).options()), scenarios)
}
