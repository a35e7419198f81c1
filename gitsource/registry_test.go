package gitsource_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// testRegistry is one OCI registry behind two doors: an open one to push through, and one that wants a token.
type testRegistry struct {
	t          *testing.T
	open, host string
}

func newRegistry(t *testing.T) testRegistry {
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	guarded := http.NewServeMux()
	guarded.Handle("/token", testgit.RequirePassword("reader", canary)(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"token": "granted"}`)
	})))
	guarded.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	})
	return testRegistry{t: t, open: strings.TrimPrefix(serve(t, store), "http://"), host: strings.TrimPrefix(serve(t, guarded), "http://")}
}

func (r testRegistry) push(name, tag, configType, layerType string, layers ...files) string {
	ctx := r.t.Context()
	repository, err := remote.NewRepository(r.open + "/" + name)
	must(r.t, err)
	repository.PlainHTTP = true
	var options oras.PackManifestOptions
	for _, layer := range layers {
		descriptor, err := oras.PushBytes(ctx, repository, layerType, tarball(r.t, layer))
		must(r.t, err)
		options.Layers = append(options.Layers, descriptor)
	}
	manifest, err := oras.PackManifest(ctx, repository, oras.PackManifestVersion1_0, configType, options)
	must(r.t, err)
	must(r.t, repository.Tag(ctx, manifest, tag))
	return manifest.Digest.String()
}

func (r testRegistry) pushChart(version string) {
	r.push("charts/web", strings.ReplaceAll(version, "+", "_"), "application/vnd.cncf.helm.config.v1+json",
		"application/vnd.cncf.helm.chart.content.v1.tar+gzip", under("web", chart("web", version, nil)))
}

func (r testRegistry) pushFiles(tag string, layers ...files) string {
	return r.push("manifests", tag, "application/vnd.example.config.v1+json", oci.MediaTypeImageLayerGzip, layers...)
}

func TestRegistry(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	for _, version := range []string{"1.0.0", "1.1.0+build.5", "2.0.0"} {
		r.pushChart(version)
	}
	first := r.pushFiles("1.0.0", files{"./prod/a.yaml": configMap("first")})
	second := r.pushFiles("1.1.0", files{"prod/a.yaml": testgit.Link("../a.yaml"), "a.yaml": configMap("second")})
	r.pushFiles("layers", files{"a": "a"}, files{"b": "b"})
	r.pushFiles("link", files{"a.yaml": testgit.Link("/etc/hostname")})
	r.pushFiles("slip", files{"../a.yaml": configMap("slip")})
	f := newFixture(t, files{"Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: web, version: ~1.0, repository: 'oci://" + r.host + "/charts'}]}"})
	options := f.options()
	options.Credentials = []gitsource.Credential{login(r.host, canary, "enableOCI", "true", "insecureOCIForceHttp", "true")}
	options.RepoMap = append(options.RepoMap, gitsource.Mapping{Prefix: "registry.example.com/", Target: "http://" + r.open + "/"})
	client := open(t, options)

	chartAt := func(revision string) string {
		return fmt.Sprintf("{repoURL: %s/charts, chart: web, targetRevision: %q}", r.host, revision)
	}
	filesAt := func(revision string) string {
		return fmt.Sprintf("{repoURL: 'oci://%s/manifests', path: prod, targetRevision: %q}", r.host, revision)
	}
	runScenarios(t, client, map[string]scenario{
		"a chart by version":      {source: chartAt("1.0.0"), fields: version("1.0.0")},
		"a chart by range":        {source: chartAt("1.*"), fields: version("1.1.0+build.5")},
		"a dependency":            {source: "path: .", fields: version("1.0.0")},
		"a mapped registry":       {source: "{repoURL: registry.example.com/charts, chart: web, targetRevision: 2.0.0}", fields: version("2.0.0")},
		"a chart as a source":     {source: "{repoURL: 'oci://" + r.host + "/charts/web', path: ., targetRevision: 2.0.0}", fields: version("2.0.0")},
		"chart is ignored":        {source: "{repoURL: 'oci://" + r.host + "/charts/web', chart: other, targetRevision: 2.0.0}", fields: version("2.0.0")},
		"chart counts before 3.1": {source: "{repoURL: 'oci://" + r.host + "/charts', chart: web, targetRevision: 2.0.0}", argoCD: "3.0.6", fields: version("2.0.0")},
		"only a ref":              {source: "[" + filesAt("1.0.0") + ", {repoURL: 'oci://" + r.host + "/charts/web', ref: v, targetRevision: 2.0.0}]", names: "first"},
		"files by tag":            {source: filesAt("1.0.0"), names: "first"},
		"files by digest":         {source: filesAt(first), names: "first"},
		"files by range":          {source: filesAt("^1"), names: "second"},
		"no such version":         {source: chartAt("3.0.0"), fails: "has no version 3.0.0"},
		"no such tag":             {source: filesAt("gone"), fails: "no such tag or digest: gone"},
		"two layers":              {source: filesAt("layers"), fails: "2 layers"},
		"a link that leads out":   {source: filesAt("link"), fails: "the link a.yaml leads outside"},
		"a name that leads out":   {source: filesAt("slip"), fails: "leads outside"},
	})
	pinned := request(t, filesAt("^1"))
	pinned.Revisions = []string{first}
	equal(t, "pinned", render(t, client, pinned).Sources[0].Revision, first)
	heads, err := client.Heads(t.Context(), pinned)
	must(t, err)
	equal(t, "head", heads[0].SHA, second)

	options.Credentials[0].Data["password"] += "-wrong"
	scenario{source: chartAt("1.0.0"), fails: "refused the credentials", unavailable: true}.check(t, open(t, options))
}
