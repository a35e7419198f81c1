package gitsource_test

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// monorepo has one Application of each kind, and what they share.
func monorepo() files {
	return merged(under("chart", chart("web", "1.0.0", nil)), files{
		"plain/a.yaml":               configMap("plain"),
		"base/kustomization.yaml":    "resources: [a.yaml]",
		"base/a.yaml":                configMap("base"),
		"overlay/kustomization.yaml": "resources: [../base]",
		"env/prod.yaml":              "a: 1",
		"code/main.jsonnet":          "{kind: 'ConfigMap', metadata: {name: importstr 'name'}}",
		"lib/name":                   "code",
	})
}

var monorepoSources = [][2]string{
	{"plain", "path: plain"},
	{"overlay", "path: overlay"},
	{"chart", "[{path: chart, helm: {valueFiles: [$v/env/prod.yaml, $v/env/extra.yaml], ignoreMissingValueFiles: true}}, {ref: v}]"},
	{"code", "{path: code, directory: {jsonnet: {libs: [lib]}}}"},
}

// renderMonorepo is one run. It gives each Application's manifests, or its error.
func renderMonorepo(t testing.TB, options gitsource.Options) map[string]string {
	client, err := gitsource.Open(options)
	must(t, err)
	outputs := map[string]string{}
	for _, application := range monorepoSources {
		r := request(t, application[1])
		r.InstanceName = application[0]
		rendering, err := client.Render(t.Context(), r)
		if outputs[r.InstanceName] = fmt.Sprint(err); err == nil {
			outputs[r.InstanceName] = fmt.Sprintf("%s %v %v", rendering.Manifests, rendering.Missed, rendering.Sources)
		}
	}
	must(t, client.Close())
	return outputs
}

func TestACommitRendersOnlyWhatItTouches(t *testing.T) {
	t.Parallel()
	f := newFixture(t, monorepo())
	var log journal
	options := f.options()
	options.CacheDir, options.Log = t.TempDir(), log.logger()
	for _, step := range []struct {
		change   files
		rendered string
	}{
		{nil, "plain overlay chart code"},
		{files{"README.md": "x", "base/notes.txt": "x"}, ""},
		{files{"base/a.yaml": configMap("changed")}, "overlay"},
		{files{"env/prod.yaml": "a: 2"}, "chart"},
		{files{"env/extra.yaml": "a: 3"}, "chart"},
		{files{"plain/b.yaml": configMap("added")}, "plain"},
		{files{"lib/name": "other", "overlay/.argocd-source.yaml": "kustomize: {namePrefix: x-}"}, "overlay code"},
		{files{"plain/b.yaml": testgit.Deleted}, ""},
	} {
		f.Commit("Change", step.change)
		renderMonorepo(t, options)
		equal(t, fmt.Sprint("rendered after ", step.change), log.take(t, "rendering", "application"), step.rendered)
	}
}

func TestTheCacheNeverChangesAResult(t *testing.T) {
	t.Parallel()
	f := newFixture(t, monorepo())
	cached := f.options()
	cached.CacheDir = t.TempDir()
	paths := []string{"plain/a.yaml", "plain/b.yaml", "base/a.yaml", "env/prod.yaml", "env/extra.yaml", "chart/values.yaml", "chart/templates/x.yaml", "code/name", "lib/name", "plain/kustomization.yaml"}
	contents := []string{configMap("one"), configMap("two"), "resources: [a.yaml]", testgit.Link("../base/a.yaml"), testgit.Deleted}
	// A worker also answers some questions by itself.
	cached.WorkerCommand = workerCommand(t)
	changes := rapid.MapOfN(rapid.SampledFrom(paths), rapid.SampledFrom(contents), 1, 3)
	for seed := range 25 {
		change := changes.Example(seed)
		f.Commit("Change", change)
		if diff := cmp.Diff(renderMonorepo(t, f.options()), renderMonorepo(t, cached)); diff != "" {
			t.Fatalf("after %q (-fresh +cached):\n%s", change, diff)
		}
	}
}

func TestWhatIsRenderedAfresh(t *testing.T) {
	t.Parallel()
	var downloads atomic.Int32
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a: ", downloads.Add(1)) }))
	f := newFixture(t, merged(under("web", chart("web", "1.0.0", nil)), under("clock", printing("day: {{ now | date \"Mon\" }}"))))
	var log journal
	options := f.options()
	options.CacheDir, options.Log = t.TempDir(), log.logger()
	plain := request(t, "path: web")
	render(t, open(t, options), plain)

	for name, change := range map[string]func(*gitsource.Request){
		"again":       func(r *gitsource.Request) { r.Again = true },
		"a namespace": func(r *gitsource.Request) { r.Namespace = "other" },
		"a cluster":   func(r *gitsource.Request) { r.APIVersions = []string{"example.com/v1"} },
		"Argo CD":     func(r *gitsource.Request) { r.ArgoCDVersion = "3.0.0" },
		"a setting":   func(r *gitsource.Request) { r.Settings = map[string]string{"helm.enable": "false"} },
	} {
		changed := plain
		change(&changed)
		log.take(t, "", "")
		render(t, open(t, options), changed)
		equal(t, "rendered for "+name, log.take(t, "rendering", "application"), "team_shop")
	}
	for run := 1; run <= 2; run++ {
		client, head := open(t, options), f.Commit("Touch nothing", files{"README.md": fmt.Sprint(run)})
		scenario{source: "{path: web, helm: {parameters: [{name: a, value: x$ARGOCD_APP_REVISION}]}}", fields: values("a: x" + head)}.check(t, client)
		for range 2 {
			scenario{source: "{path: web, helm: {valueFiles: ['" + url + "/v.yaml']}}", fields: values(fmt.Sprint("a: ", run))}.check(t, client)
		}
		log.take(t, "", "")
		render(t, client, request(t, "path: clock"))
		equal(t, "rendered for the clock", log.take(t, "rendering", "application"), "team_shop")
	}
}

func eachFile(t *testing.T, dir string, visit func(name string, info fs.FileInfo)) (count int) {
	must(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && name != dir {
			visit(name, info)
			count++
		}
		return err
	}))
	return count
}

func TestOnlyWhatRunsTemplatesIsRenderedASecondTime(t *testing.T) {
	t.Parallel()
	var log journal
	options := newFixture(t, merged(monorepo(), under("inflating/charts/web", printing("random: x{{ randAlphaNum 20 }}")), files{
		"inflating/kustomization.yaml": "helmCharts: [{name: web, releaseName: web}]",
	})).options()
	options.Log = log.logger()
	client := open(t, options)
	for path, want := range map[string]string{"plain": "", "overlay": "", "chart": "team_shop", "inflating": "team_shop"} {
		r := request(t, "path: "+path)
		r.Settings = buildOptions("--enable-helm")
		render(t, client, r)
		log.take(t, "", "")
		r.Again = true
		render(t, client, r)
		equal(t, "rendered again for "+path, log.take(t, "rendering", "application"), want)
	}
}

func TestTheCacheIsPrivateAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	server, repository := served(t, testgit.RequirePassword("reader", canary))
	secret := chart("web", "1.0.0", files{"values.yaml": "a: " + canary, "templates/s.yaml": "kind: Secret\nmetadata: {name: s}\ndata: {a: {{ b64enc .Values.a }}}"})
	repository.Commit("Add a chart", under("web", secret))
	charts := t.TempDir()
	writeChartRepository(t, charts, "", map[string]files{"web-1.0.0": secret})
	options := gitsource.Options{CacheDir: t.TempDir(), Credentials: credentials{template(login(server.URL, canary))}, RepoMap: []gitsource.Mapping{{Prefix: origin, Target: charts}}}
	client := open(t, options)
	scenario{source: "{repoURL: '" + repository.URL + "', path: web, helm: {values: 'b: " + canary + "'}}", names: "s web"}.check(t, client)
	scenario{source: "{repoURL: '" + origin + "', chart: web}", names: "s web"}.check(t, client)

	entries := 0
	eachFile(t, options.CacheDir, func(name string, info fs.FileInfo) {
		if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
		data, _ := os.ReadFile(name)
		for _, form := range []string{canary, base64.StdEncoding.EncodeToString([]byte(canary))} {
			if bytes.Contains(data, []byte(form)) {
				t.Errorf("%s holds a secret", name)
			}
		}
		if filepath.Base(filepath.Dir(filepath.Dir(name))) == "renders-v1" {
			entries++
			// Compression alone would also hide the text.
			if inflated, _ := io.ReadAll(flate.NewReader(bytes.NewReader(data))); bytes.Contains(inflated, []byte("web")) {
				t.Errorf("%s is not encrypted", name)
			}
		}
	})
	equal(t, "entries: two renders, their trails and a chart", entries, 5)
}

func TestADamagedCacheOnlyMisses(t *testing.T) {
	t.Parallel()
	_, repository := served(t)
	options := gitsource.Options{CacheDir: t.TempDir()}
	for _, damage := range []func(data []byte) []byte{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/2] },
	} {
		reach(t, repository.URL, options, "")
		eachFile(t, options.CacheDir, func(name string, _ fs.FileInfo) {
			if data, err := os.ReadFile(name); err == nil {
				must(t, os.WriteFile(name, damage(data), 0o600))
			}
		})
	}
	reach(t, repository.URL, options, "")
}

func TestRunsCanShareACache(t *testing.T) {
	t.Parallel()
	repository := testgit.NewServer(t).NewRepository("fleet.git")
	repository.Commit("Start", monorepo())
	options := gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: fleetURL, Target: repository.URL}}}
	want := renderMonorepo(t, options)
	options.CacheDir = t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if diff := cmp.Diff(want, renderMonorepo(t, options)); diff != "" {
				t.Error(diff)
			}
		})
	}
	runs.Wait()
}

func TestWhatHasLongBeenUnusedIsRemoved(t *testing.T) {
	t.Parallel()
	repository := testgit.NewServer(t).NewRepository("fleet.git")
	repository.Commit("Start", monorepo())
	options := gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: fleetURL, Target: repository.URL}}, CacheDir: t.TempDir()}
	age := func(days int) (count int) {
		then := time.Now().AddDate(0, 0, -days)
		eachFile(t, options.CacheDir, func(name string, info fs.FileInfo) {
			must(t, os.Chtimes(name, then, then))
			if !info.IsDir() {
				count++
			}
		})
		return count
	}
	renderMonorepo(t, options)
	first := age(40)
	renderMonorepo(t, options)
	equal(t, "files that were used again", age(1), first)

	for run := range 6 {
		repository.Commit("Move on", files{"README.md": fmt.Sprint(run)})
		renderMonorepo(t, options)
		age(1)
	}
	equal(t, "files with two spare packs", age(40), first+4)

	must(t, os.WriteFile(filepath.Join(options.CacheDir, "not-ours"), nil, 0o600))
	age(40)
	idle, err := gitsource.Open(options)
	must(t, err)
	must(t, idle.Close())
	equal(t, "files left", age(0), 1)
}

func TestCloseRemovesTemporaryFiles(t *testing.T) {
	_, repository := served(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	client, err := gitsource.Open(gitsource.Options{WorkerCommand: workerCommand(t)})
	must(t, err)
	render(t, client, request(t, sourceAt(repository.URL, "")))
	must(t, client.Close())
	equal(t, "files left", eachFile(t, temporary, func(string, fs.FileInfo) {}), 0)
}
