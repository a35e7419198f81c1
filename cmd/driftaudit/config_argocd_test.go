package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestExamplesOfTheAPIAndOfCloudsAreValid(t *testing.T) {
	var helmSkipsCRDs bool
	for _, example := range slices.Concat(yamlExamples(page(t, "argocd-api.md")), yamlExamples(page(t, "cloud.md"))) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "argocd-token"), []byte("\uFEFFtoken\r\n"), 0o600))
		options, err := load(t, dir, example).auditOptions(newTerminal(nil, io.Discard, io.Discard))
		must(t, err)
		for _, plugin := range options.Git.Plugins {
			helmSkipsCRDs = helmSkipsCRDs || plugin.Helm != nil && plugin.Helm.SkipCrds
		}
	}
	equal(t, "a renderer's options are read", helmSkipsCRDs, true)
}

func TestArgoCDsVariablesCountOnlyWithAToken(t *testing.T) {
	t.Setenv("ARGOCD_SERVER", "variable.invalid")
	for _, test := range []struct{ token, file, want string }{
		{"", "{}", ""},
		{"token", "{}", "variable.invalid"},
		{"token", "snapshots: [dump.json]", ""},
		{"token", "argocdServer: file.invalid", "file.invalid"},
		{"", "argocdHosted: true", "variable.invalid"},
	} {
		t.Setenv("ARGOCD_AUTH_TOKEN", test.token)
		api, err := load(t, t.TempDir(), test.file).apiOptions()
		must(t, err)
		equal(t, fmt.Sprint("the server for ", test), api.Server, test.want)
	}
}

func TestFaultsInReachingArgoCDsAPI(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"Version": "v3.4.3"}`) }))
	defer api.Close()
	w := newWorkspace(t)
	w.write("token", "made-up")
	w.write("plugins.yaml", "plugins: [{name: a, buildOptions: --enable-helm}, {name: a, renderer: helm, helm: {valuesObject: {b: 1}}}]")
	w.write("cloud.yaml", "cloudIdentity: {clusters: [{server: prod}]}")
	contains(t, w.run(1, "run", "--argocd-server", api.URL, "--argocd-token-file=token"), "does not accept the token")
	contains(t, w.run(2, "run", "--argocd-server", api.URL), "ARGOCD_AUTH_TOKEN")
	contains(t, w.run(2, "run", "--argocd-server=http://argocd.invalid", "--argocd-token-file=token"), "without TLS")
	contains(t, w.run(2, "run", "--argocd-hosted"), "needs --argocd-server")
	contains(t, w.run(2, "run", "--config=plugins.yaml"), `plugins[0]: "" is no renderer`, "has an entry already", "helm.values")
	contains(t, w.run(2, "run", "--config=cloud.yaml"), "cloudIdentity.clusters[0].server")
}
