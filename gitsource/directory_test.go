package gitsource_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftaudit/driftaudit/internal/testgit"
)

func TestDirectory(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(configMap("wide"))
	must(t, err)
	f := newFixture(t, files{
		"top.yaml":                               configMap("top"),
		"plain/b.yml":                            "# only a comment\n---\n" + configMap("b1") + "---\n---\n" + configMap("b2"),
		"plain/a.json":                           `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`,
		"plain/b/inner.yaml":                     configMap("inner"),
		"plain/drafts/x.yaml":                    configMap("draft"),
		"plain/README.md":                        configMap("readme"),
		"plain/values.yaml":                      "replicas: 3\n",
		"plain/unparsed.yaml":                    "{{ .Values.x }}: [\n",
		"lists/list.yaml":                        "kind: List\nitems:\n- {kind: ConfigMap, metadata: {name: one}}\n- {kind: ConfigMap, metadata: {name: two}}\n",
		"lists/null.yaml":                        "kind: ConfigMapList\nitems: null\n",
		"lists/empty.yaml":                       "kind: List\nitems: []\n",
		"marked/skip.yaml":                       "# +argocd:skip-file-rendering\n" + configMap("marked"),
		"encoded/bom.json":                       "\ufeff" + `{"kind": "ConfigMap", "metadata": {"name": "bom"}}`,
		"encoded/crlf.yaml":                      "kind: ConfigMap\r\nmetadata:\r\n  name: crlf\r\n---\r\n",
		"encoded/wide.yaml":                      utf16,
		"links/file.yaml":                        testgit.Link("../top.yaml"),
		"links/dangling.yaml":                    testgit.Link("nowhere.yaml"),
		"links/folder":                           testgit.Link("../plain"),
		"loop/a.yaml":                            testgit.Link("b.yaml"),
		"loop/b.yaml":                            testgit.Link("a.yaml"),
		"broken/a.yaml":                          "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n bad: " + canary + "\n",
		"second/a.yaml":                          configMap("good") + "---\nvalue: " + canary + "\n",
		"twice/a.json":                           `{"kind": "ConfigMap"} {"kind": "ConfigMap"}`,
		"override/a.yaml":                        configMap("a"),
		"override/b.yaml":                        configMap("b"),
		"override/sub/c.yaml":                    configMap("c"),
		"apps/child.yaml":                        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: child}\nspec: {source: {path: plain}}\n",
		"plugged/manifest.yaml":                  configMap("plugged"),
		"plugged/.argocd-source.yaml":            "plugin: {name: sops}\n",
		"override/.argocd-source.yaml":           "directory: {recurse: true, exclude: a.yaml}\npath: plain\n",
		"override/.argocd-source-team_shop.yaml": "directory: {exclude: b.yaml}\n",
	})
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"one folder, in lexical order":   {source: "path: plain", names: "a b1 b2"},
		"the top":                        {source: "path: .", names: "top"},
		"no path":                        {source: "targetRevision: main", names: "top"},
		"an untidy path":                 {source: "path: ./plain/b/", names: "inner"},
		"recursion":                      {source: "{path: plain, directory: {recurse: true}}", names: "a inner b1 b2 draft"},
		"a star crosses folders":         {source: "{path: plain, directory: {recurse: true, include: '*.yaml'}}", names: "inner draft"},
		"exclude wins":                   {source: "{path: plain, directory: {recurse: true, include: '*.yaml', exclude: '{drafts/*,x}'}}", names: "inner"},
		"a bad pattern matches nothing":  {source: "{path: plain, directory: {include: '[', recurse: true}}"},
		"lists":                          {source: "path: lists", names: "one two"},
		"the skip marker":                {source: "path: marked", argoCD: "3.1.0"},
		"the skip marker before 3.1":     {source: "path: marked", argoCD: "v3.0.6", names: "marked"},
		"encodings":                      {source: "path: encoded", names: "bom crlf wide"},
		"links to files, not to folders": {source: "{path: links, directory: {recurse: true}}", names: "top"},
		"a path through a link":          {source: "path: links/folder", names: "a b1 b2"},
		"override files":                 {source: "{path: override, directory: {exclude: sub/*}}", names: "a c"},
		"an app of apps":                 {source: "path: apps", fields: map[string]string{"child spec.source.path": "plain"}},
		"sources in order":               {source: "[{path: lists}, {ref: values}, {path: .}]", names: "one two top"},
		"an empty block names no tool":   {source: "{path: lists, helm: {}, kustomize: {}}", names: "one two"},

		"a loop of links":       {source: "path: loop", fails: "loop of links"},
		"a broken manifest":     {source: "path: broken", fails: "broken/a.yaml: document 1"},
		"a bad second document": {source: "path: second", fails: "document 2: it is not an object with a kind"},
		"two objects in JSON":   {source: "path: twice", fails: "line 1 is not valid JSON"},
		"a missing path":        {source: "[{path: lists}, {path: gone}]", fails: "source 2: the path gone does not exist"},
		"a file as the path":    {source: "path: top.yaml", fails: "not a folder"},
		"two tools":             {source: "{path: plain, helm: {releaseName: x}, directory: {recurse: true}}", fails: "directory, helm"},
		"a plugin":              {source: "{path: plain, plugin: {name: vault}}", fails: "plugin vault", unavailable: true},
		"an overriding plugin":  {source: "path: plugged", fails: "plugin sops", unavailable: true},
	})
}

func TestDiscoveredPluginIsUnavailable(t *testing.T) {
	t.Parallel()
	r := request(t, "path: app")
	r.SourceTypes = []string{"Plugin"}
	_, err := open(t, newFixture(t, files{"app/a.yaml": configMap("a")}).options()).Render(t.Context(), r)
	wantError(t, err, "config management plugin", true)
}

func TestJsonnet(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{
		"lib/one/name.libsonnet": "'one'",
		"lib/two/name.libsonnet": "'two'",
		"lib/map.libsonnet":      "function(name) {kind: 'ConfigMap', metadata: {name: name}}",
		"args/main.jsonnet":      "function(count) [(import '../lib/map.libsonnet')(std.extVar('app') + i) for i in std.range(1, count)] + [null]",
		"libs/main.jsonnet":      "(import 'map.libsonnet')(import 'name.libsonnet')",
		"text/main.jsonnet":      "{kind: 'List', items: [(import '../lib/map.libsonnet')(importstr 'name.txt')]}",
		"text/name.txt":          "text",
		"error/main.jsonnet":     "{password: '" + canary + "', other: error 'no luck'}",
		"syntax/main.jsonnet":    "{password: '" + canary + "' oops}",
		"missing/main.jsonnet":   "import 'gone.libsonnet'",
	})
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"arguments": {
			source: "{path: args, directory: {jsonnet: {extVars: [{name: app, value: $ARGOCD_APP_NAME}], tlas: [{name: count, value: 1+1, code: true}]}}}",
			names:  "team_shop1 team_shop2",
		},
		"the last library wins": {source: "{path: libs, directory: {jsonnet: {libs: [lib, lib/one, /lib/two]}}}", names: "two"},
		"a list, with a text":   {source: "path: text", names: "text"},
		"turned off":            {source: "path: text", settings: map[string]string{"jsonnet.enable": "false"}},
		"an error":              {source: "path: error", fails: "no luck at error/main.jsonnet:1"},
		"bad syntax":            {source: "path: syntax", fails: "syntax/main.jsonnet:1"},
		"a missing import":      {source: "path: missing", fails: "gone.libsonnet does not exist"},
	})
}

func TestSlipsInInclude(t *testing.T) {
	t.Parallel()
	client := open(t, newFixture(t, files{
		"app/sealed-a.yaml": configMap("a"), "app/b-role.yaml": configMap("b"), "app/other.yaml": configMap("other"),
		"app/roles/sealed-c.yaml": configMap("c"), "app/roles/d-role.yaml": configMap("d"), "app/roles/values.yaml": "replicas: 3\n",
	}).options())
	for _, c := range []struct{ directory, rendered, missed string }{
		{"{include: '{sealed-*.yaml, *-role.yaml}'}", "a", "b"},
		{"{include: 'sealed-*.yaml', recurse: true}", "a", "c"},
		{"{include: '{sealed-*.yaml, *-role.yaml}', recurse: true}", "a", "b d c"},
		{"{include: '{other.yaml,roles/*}'}", "other", "d c"},
		{"{include: 'sealed-*.yaml', recurse: true, exclude: 'roles/*'}", "a", ""},
		{"{include: '{sealed-*.yaml,roles/d*}', recurse: true}", "d a", ""},
		{"{include: 'sealed-*.yaml'}", "a", ""},
		{"{include: '*-role.yaml', recurse: true}", "b d", ""},
	} {
		rendering := render(t, client, request(t, "{path: app, directory: "+c.directory+"}"))
		var missed []string
		for _, object := range rendering.Missed {
			missed = append(missed, object.Name)
		}
		equal(t, "rendered with "+c.directory, names(t, rendering), c.rendered)
		equal(t, "missed by "+c.directory, strings.Join(missed, " "), c.missed)
	}
}
