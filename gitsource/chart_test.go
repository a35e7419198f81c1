package gitsource_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// writeChartRepository packages charts that are keyed "name-version", and indexes them at URLs that start with base.
func writeChartRepository(t testing.TB, dir, base string, charts map[string]files) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o750))
	index, last := "apiVersion: v1\nentries:\n", ""
	for _, key := range slices.Sorted(maps.Keys(charts)) {
		name, version, _ := strings.Cut(key, "-")
		packed := tarball(t, under(name, charts[key]))
		must(t, os.WriteFile(filepath.Join(dir, key+".tgz"), packed, 0o600))
		if name != last {
			index, last = index+"  "+name+":\n", name
		}
		index += fmt.Sprintf("  - version: %s\n    digest: %x\n    urls:\n    - %s%s.tgz\n", version, sha256.Sum256(packed), base, key)
	}
	must(t, os.WriteFile(filepath.Join(dir, "index.yaml"), []byte(index+"generated: today\n"), 0o600))
}

func releases(keys ...string) map[string]files {
	charts := map[string]files{}
	for _, key := range keys {
		name, version, _ := strings.Cut(key, "-")
		charts[key] = chart(name, version, nil)
	}
	return charts
}

// traffic records the requests that a server gets.
type traffic struct {
	mutex    sync.Mutex
	requests []string
}

func (r *traffic) record(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		line := filepath.Base(request.URL.Path)
		if request.Header.Get("Authorization") != "" {
			line += "+login"
		}
		r.mutex.Lock()
		r.requests = append(r.requests, line)
		r.mutex.Unlock()
		next.ServeHTTP(w, request)
	})
}

func (r *traffic) take() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	defer func() { r.requests = nil }()
	return strings.Join(r.requests, " ")
}

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func login(url, password string, more ...string) gitsource.Credential {
	data := map[string]string{"url": url, "username": "reader", "password": password}
	for pair := range slices.Chunk(more, 2) {
		data[pair[0]] = pair[1]
	}
	return gitsource.Credential{Data: data}
}

func template(credential gitsource.Credential) gitsource.Credential {
	credential.Template = true
	return credential
}

func version(text string) map[string]string { return map[string]string{"web version": text} }

func TestChartRepository(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeChartRepository(t, filepath.Join(dir, "charts"), "", releases("db-1.0.0", "web-1.2.0", "web-1.10.0", "web-2.0.0", "web-3.0.0-rc.1", "worker-9.0.0"))
	var seen traffic
	url := serve(t, seen.record(testgit.RequirePassword("reader", canary)(http.FileServer(http.Dir(dir))))) + "/charts"
	options := gitsource.Options{Credentials: []gitsource.Credential{login(url, canary)}, CacheDir: t.TempDir()}
	client := open(t, options)
	at := func(revision string) string {
		return fmt.Sprintf("{repoURL: %q, chart: web, targetRevision: %q}", url, revision)
	}

	rendering := scenario{source: at("1.*"), fields: version("1.10.0")}.check(t, client)
	packed, err := os.ReadFile(filepath.Join(dir, "charts", "web-1.10.0.tgz"))
	must(t, err)
	equal(t, "source", rendering.Sources[0].Revision+" "+rendering.Sources[0].Digest, fmt.Sprintf("1.10.0 sha256:%x", sha256.Sum256(packed)))
	scenario{source: at("1.10.0"), fields: version("1.10.0")}.check(t, client)
	equal(t, "requests", seen.take(), "index.yaml+login web-1.10.0.tgz+login")
	scenario{source: at("1.10.0"), fields: version("1.10.0")}.check(t, open(t, options))
	equal(t, "requests of the next run", seen.take(), "index.yaml+login")

	runScenarios(t, client, map[string]scenario{
		"the latest release": {source: at("*"), fields: version("2.0.0")},
		"a pre-release":      {source: at(">=3.0.0-0"), fields: version("3.0.0-rc.1")},
		"a leading v":        {source: at("v1.2.0"), fields: version("1.2.0")},
		"no such version":    {source: at("4.x"), fails: "has no version 4.x of the chart web"},
		"no such chart":      {source: "{repoURL: '" + url + "', chart: gone}", fails: "has no chart gone"},
		"a chart as a ref":   {source: "[{repoURL: '" + url + "', chart: web, ref: v, helm: {valueFiles: [$v/values.yaml]}}]", fails: "cannot be referred to"},
	})
	pinned := request(t, at("*"))
	pinned.Revisions = []string{"1.2.0"}
	equal(t, "pinned", render(t, client, pinned).Sources[0].Revision, "1.2.0")
	heads, err := client.Heads(t.Context(), pinned)
	must(t, err)
	equal(t, "head", heads[0].SHA, "2.0.0")
	must(t, client.Probe(t.Context(), "", pinned.Sources[0]))
	pinned.Revisions = []string{"0.9.0"}
	_, err = client.Render(t.Context(), pinned)
	wantError(t, err, "no longer has version 0.9.0", true)

	wrong := open(t, gitsource.Options{Credentials: []gitsource.Credential{login(url, canary+"-wrong")}})
	scenario{source: at("*"), fails: "refused the credentials (HTTP 401", unavailable: true}.check(t, wrong)
}

func TestChartOnAnotherHostGetsCredentialsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var seen traffic
	url, other := serve(t, http.FileServer(http.Dir(dir))), serve(t, seen.record(http.FileServer(http.Dir(dir))))
	writeChartRepository(t, dir, other+"/", releases("web-1.0.0"))
	for pass, want := range map[bool]string{false: "web-1.0.0.tgz", true: "web-1.0.0.tgz+login"} {
		client := open(t, gitsource.Options{Credentials: []gitsource.Credential{login(url, canary)}})
		scenario{source: fmt.Sprintf("{repoURL: %q, chart: web, helm: {passCredentials: %t}}", url, pass), names: "web"}.check(t, client)
		equal(t, "the other host's requests", seen.take(), want)
	}
}

func TestChartIndexInOtherForms(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"x": "x"})
	for name, index := range (files{
		"json":  `{"apiVersion": "v1", "entries": {"web": [{"version": "1.0.0", "urls": ["web-1.0.0.tgz"]}]}}`,
		"pries": `{"apiVersion": "v1", "entries": {"web": [{"version": "1.0.0", "urls": ["../json/web-1.0.0.tgz"]}]}}`,
		"local": `{"apiVersion": "v1", "entries": {"web": [{"version": "1.0.0", "urls": ["file://` + filepath.ToSlash(f.root) + `/json/web-1.0.0.tgz"]}]}}`,
		"page":  "<html>Sign in</html>",
	}) {
		writeChartRepository(t, filepath.Join(f.root, name), "", releases("web-1.0.0"))
		must(t, os.WriteFile(filepath.Join(f.root, name, "index.yaml"), []byte(index), 0o600))
	}
	runScenarios(t, open(t, f.options()), map[string]scenario{
		"JSON with no digest": {source: "{chart: web, repoURL: '" + origin + "json/'}", names: "web"},
		"a path outside":      {source: "{chart: web, repoURL: '" + origin + "pries'}", fails: "escapes", unavailable: true},
		"a file URL":          {source: "{chart: web, repoURL: '" + origin + "local'}", fails: "local path", unavailable: true},
		"a web page":          {source: "{chart: web, repoURL: '" + origin + "page'}", fails: "not the index of a chart repository", unavailable: true},
	})
}

func TestDependenciesThatAreNotVendored(t *testing.T) {
	t.Parallel()
	parent := func(dependencies string, more files) files {
		return merged(files{"Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies: " + dependencies}, more)
	}
	const web = "{name: web, version: ^1.0.0, repository: '" + origin + "charts'"
	f := newFixture(t, merged(
		under("range", parent("["+web+"}]", files{"values.yaml": "{web: {a: parent}, global: {g: 1}}"})),
		under("locked", parent("["+web+"}]", files{"Chart.lock": "dependencies: [{name: web, version: 1.0.0}]"})),
		under("stale", parent("["+web+"}]", files{"Chart.lock": "dependencies: [{name: web, version: 2.0.0}]"})),
		under("aliases", parent("["+web+", alias: one}, "+web+", alias: two, condition: two.enabled}, "+web+", alias: three}]", files{"values.yaml": "two: {enabled: false}"})),
		under("named", parent("[{name: web, version: 2.x, repository: '@stable'}]", nil)),
		under("sibling", parent("[{name: db, version: '*', repository: 'file://../db'}]", nil)), under("db", chart("db", "1.0.0", nil)),
		under("partly", parent("["+web+"}, {name: db, version: '*', repository: 'file://../db'}]", files{"charts/web-1.0.0.tgz": string(tarball(t, under("web", chart("web", "1.0.0", nil))))})),
		under("vendored", parent("[{name: web, version: 1.0.0, repository: '"+origin+"gone'}]", under("charts/web", chart("web", "1.0.0", nil)))),
		under("down", parent("[{name: web, version: 1.0.0, repository: '"+origin+"gone'}]", nil)),
		under("nowhere", parent("[{name: web, version: 1.0.0}]", nil)),
	))
	writeChartRepository(t, filepath.Join(f.root, "charts"), "", releases("web-1.0.0", "web-1.1.0", "web-2.0.0"))
	options := f.options()
	options.Credentials = []gitsource.Credential{{Data: map[string]string{"name": "stable", "url": origin + "charts"}}}
	scenarios := map[string]scenario{}
	for name, s := range map[string]scenario{
		"range":    {fields: map[string]string{"web version": "1.1.0", "web values": "{a: parent, global: {g: 1}}"}},
		"locked":   {fields: version("1.0.0")},
		"aliases":  {names: "one three"},
		"named":    {fields: version("2.0.0")},
		"sibling":  {names: "db"},
		"partly":   {names: "db web", fields: version("1.1.0")},
		"vendored": {names: "web"},
		"stale":    {fails: "lock file is out of date"},
		"down":     {fails: "the dependency web: " + origin + "gone", unavailable: true},
		"nowhere":  {fails: "charts/ lacks web"},
	} {
		for _, s.argoCD = range []string{"3.4.0", "3.5.0"} {
			s.source = "path: " + name
			scenarios[name+" in "+s.argoCD] = s
		}
	}
	runScenarios(t, open(t, options), scenarios)
}
