package gitsource_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	t.Parallel()
	outside := filepath.ToSlash(t.TempDir())
	for name, text := range chart("web", "1.0.0", files{"secret.yaml": configMap(canary), "kustomization.yaml": "resources: [secret.yaml]", "schema.json": "false"}) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(outside, name)), 0o750))
		must(t, os.WriteFile(filepath.Join(outside, name), []byte(text), 0o600))
	}
	up := strings.Repeat("../", 20) + outside[1:]
	var seen traffic
	schemas := serve(t, seen.record(http.NotFoundHandler()))
	f := newFixture(t, merged(
		under("web", chart("web", "1.0.0", nil)),
		under("schema", chart("web", "1.0.0", files{"values.schema.json": `{"$ref": "file://` + outside + `/schema.json"}`})),
		under("remote-schema", chart("web", "1.0.0", files{"values.schema.json": `{"$ref": "` + schemas + `/schema.json"}`})),
		under("files", printing(`is: "{{ .Files.Get "`+up+`/secret.yaml" }}"`)),
		under("env", printing(`is: {{ env "HOME" }}`)),
		files{
			"dependency/Chart.yaml":       "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: web, version: '*', repository: 'file://" + outside + "'}]}",
			"absolute/main.jsonnet":       "importstr '" + outside + "/secret.yaml'",
			"relative/main.jsonnet":       "importstr '" + up + "/secret.yaml'",
			"resource/kustomization.yaml": "resources: ['" + outside + "/secret.yaml']",
			"base/kustomization.yaml":     "resources: ['" + up + "']",
			"source/kustomization.yaml":   "configMapGenerator: [{name: a, files: ['k=" + up + "/secret.yaml']}]",
			"builtin/kustomization.yaml":  "generators: [g.yaml]",
			"builtin/g.yaml":              "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, files: ['" + outside + "/secret.yaml']}",
			"home/kustomization.yaml":     "{helmGlobals: {chartHome: '" + filepath.Dir(outside) + "'}, helmCharts: [{name: '" + filepath.Base(outside) + "'}]}",
		},
	))
	f.CommitOn("absolute", "Link out", files{"linked/a.yaml": testgit.Link(outside + "/secret.yaml")})
	f.CommitOn("relative", "Link out", files{"linked/a.yaml": testgit.Link(up + "/secret.yaml")})
	f.CommitOn("chained", "Link out in two steps", files{"linked/a.yaml": testgit.Link("top/../secret.yaml"), "linked/top": testgit.Link("..")})
	elsewhere := testgit.Init(t, filepath.Join(f.root, "..", "elsewhere.git"))
	commitNamed(elsewhere, "main", canary)

	const leads = "outside the repository"
	unrestricted, anyLinks := buildOptions("--load-restrictor LoadRestrictionsNone --enable-helm"), map[string]string{"reposerver.allow.oob.symlinks": "true"}
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"an absolute path":       {source: "path: " + outside, fails: leads},
		"a relative path":        {source: "path: " + up, fails: leads},
		"a values file":          {source: "{path: web, helm: {valueFiles: ['" + up + "/secret.yaml']}}", fails: leads},
		"an absolute one":        {source: "{path: web, helm: {valueFiles: ['" + outside + "/secret.yaml']}}", fails: "does not exist"},
		"one by URL":             {source: "{path: web, helm: {valueFiles: ['file://" + outside + "/secret.yaml']}}", fails: "does not allow"},
		"one through a ref":      {source: "[{path: web, helm: {valueFiles: ['$v/" + up + "/secret.yaml']}}, {ref: v}]", fails: leads},
		"a file parameter":       {source: "{path: web, helm: {fileParameters: [{name: a, path: '" + up + "/secret.yaml'}]}}", fails: leads},
		"a schema's file":        {source: "path: schema", names: "web"},
		"a schema's URL":         {source: "path: remote-schema", names: "web"},
		"a chart's files":        {source: "path: files", fields: map[string]string{"web is": "''"}},
		"the environment":        {source: "path: env", fails: `function "env" not defined`},
		"a dependency":           {source: "path: dependency", fails: leads},
		"an absolute import":     {source: "path: absolute", fails: leads},
		"a relative import":      {source: "path: relative", fails: "within the repository"},
		"a library":              {source: "{path: relative, directory: {jsonnet: {libs: ['" + up + "']}}}", fails: leads},
		"a resource":             {source: "path: resource", settings: unrestricted, fails: leads},
		"a base":                 {source: "path: base", settings: unrestricted, fails: leads},
		"a generator's file":     {source: "path: source", settings: unrestricted, fails: leads},
		"a built-in's file":      {source: "path: builtin", settings: unrestricted, fails: leads},
		"a chart's home":         {source: "path: home", settings: unrestricted, fails: leads},
		"a link anywhere":        {source: "{path: web, targetRevision: absolute}", fails: "the link linked/a.yaml leads outside"},
		"a relative link":        {source: "{path: web, targetRevision: relative}", fails: "the link linked/a.yaml leads outside"},
		"links in a chain":       {source: "{path: linked, targetRevision: chained}", fails: leads},
		"an allowed link":        {source: "{path: web, targetRevision: absolute}", settings: anyLinks, names: "web"},
		"is still not followed":  {source: "{path: linked, targetRevision: absolute}", settings: anyLinks, fails: leads},
		"a local repository":     {source: sourceAt(elsewhere.Dir, ""), fails: "local path", unavailable: true},
		"one by file URL":        {source: sourceAt("file://"+elsewhere.Dir, ""), fails: "local path", unavailable: true},
		"one beyond the map":     {source: sourceAt(origin+"../elsewhere.git", ""), fails: "outside what the repository map allows"},
		"a local chart's folder": {source: "{chart: web, repoURL: '" + outside + "'}", fails: "local path", unavailable: true},
	})
	equal(t, "requests for schemas", seen.take(), "")
}

const endlessLoop = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"

func TestARunawayRenderFailsAlone(t *testing.T) {
	t.Parallel()
	laughs := bytes.NewBufferString("kind: ConfigMap\napiVersion: v1\nmetadata: {name: a}\na0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(laughs, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	f := newFixture(t, merged(
		under("loop", printing(endlessLoop)),
		under("growth", printing(`{{ $all := list }}{{ range until 1000 }}{{ $all = append $all (repeat 10000000 "x") }}{{ end }}`)),
		under("leap", printing(`{{ repeat 1000000000 "x" }}`)),
		under("cycle", printing(`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}`)),
		files{"aliases/a.yaml": laughs.String(), "deep/main.jsonnet": "local f(n) = f(n + 1) + 1; f(0)", "sound/a.yaml": configMap("sound")},
	))
	options := f.options()
	options.WorkerCommand, options.RenderMemory = workerCommand(t), 128<<20
	client := open(t, options)
	for path, fails := range map[string]string{
		"growth":  "its limit of 128 MiB of memory",
		"leap":    "its limit of 128 MiB of memory",
		"cycle":   "endless recursion",
		"aliases": "excessive aliasing",
		"deep":    "max stack frames exceeded",
	} {
		scenario{source: "path: " + path, fails: fails}.check(t, client)
		sound := request(t, "path: sound")
		sound.Name = "after-" + path
		equal(t, "the next render", names(t, render(t, client, sound)), "sound")
	}

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := client.Render(ctx, request(t, "path: loop")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	options.RenderTimeout = 500 * time.Millisecond
	scenario{source: "path: loop", fails: "its limit of 500ms"}.check(t, open(t, options))
}

func TestWorkerSeesNoEnvironment(t *testing.T) {
	t.Setenv("DRIFTAUDIT_TEST_SECRET", canary)
	// TestMain refuses to serve with any variable set.
	options := newFixture(t, files{"a.yaml": configMap("a")}).options()
	options.WorkerCommand = workerCommand(t)
	scenario{source: "path: .", names: "a"}.check(t, open(t, options))
}

func TestWorkerThatCannotServe(t *testing.T) {
	t.Parallel()
	options := newFixture(t, files{"a.yaml": configMap("a")}).options()
	options.WorkerCommand = []string{filepath.Join(t.TempDir(), "gone")}
	scenario{source: "path: .", fails: "starting a process to render in", unavailable: true}.check(t, open(t, options))
	options.WorkerCommand = []string{workerCommand(t)[0], "-no-such-flag"}
	scenario{source: "path: .", fails: "ended unexpectedly (exit status 2)"}.check(t, open(t, options))
}

func TestHelmsWarningsAreNotLogged(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	client := open(t, newFixture(t, chart("web", "1.0.0", files{"values.yaml": "auth: {key: {nested: " + canary + "}}"})).options())
	for _, argoCD := range []string{"3.4.0", "3.5.0"} {
		scenario{source: "{path: ., helm: {values: 'auth: {key: flat}'}}", argoCD: argoCD, names: "web"}.check(t, client)
	}
	equal(t, "the standard log", logged.String(), "")
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for fails, options := range map[string]gitsource.Options{
		"needs both a prefix and a target": {RepoMap: []gitsource.Mapping{{Prefix: origin}}},
		"cannot be negative":               {RenderMemory: -1},
		"preparing the cache folder":       {CacheDir: file},
	} {
		_, err := gitsource.Open(options)
		wantError(t, err, fails, false)
	}
}
