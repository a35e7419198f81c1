//go:build conformance

package testargocd_test

import (
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const plugin = `apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata: {name: shout}
spec:
  discover: {fileName: "*.shout"}
  generate: {command: [sh, -c, "sed s/hello/HELLO/ *.shout"]}
`

const applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set, namespace: argocd}
spec:
  generators: [{list: {elements: [{name: generated}]}}]
  template:
    metadata: {name: "{{name}}"}
    spec:
      project: default
      source: {repoURL: "` + testargocd.RepoURL + `", path: shop}
      destination: {name: in-cluster, namespace: default}
`

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {greeting: hello}}"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestEveryPartWorks(t *testing.T) {
	options := testargocd.Options{ControllerManager: true, AuditPolicy: testargocd.AuditWrites, Server: true, Plugin: plugin, ApplicationSets: true}
	testargocd.Run(t, options, func(t *testing.T, argo *testargocd.ArgoCD) {
		interfaces, err := net.Interfaces()
		must(t, err)
		for _, found := range interfaces {
			expect(t, found.Name+" up", found.Flags&net.FlagUp != 0, found.Name == "lo")
		}

		argo.Commit("Add three", testgit.Files{"shop/web.yaml": configMap, "healed/web.yaml": configMap, "loud/web.shout": configMap})
		argo.CreateApplication("shop", "")
		argo.CreateApplication("loud", "")
		argo.CreateApplication("healed", "spec: {syncPolicy: {automated: {selfHeal: true}}}")
		argo.Apply(applicationSet, testcluster.ApplyOptions{Manager: "kubectl"})
		argo.Sync("shop", "loud")
		web := func(namespace string) kube.Key { return kube.Key{Kind: "ConfigMap", Namespace: namespace, Name: "web"} }
		expect(t, "the verdict after a sync", argo.Verdict("shop"), "Synced")
		expect(t, "what the plugin rendered", kube.String(argo.Get(web("loud")), "data", "greeting"), "HELLO")

		oncall, err := argo.Cluster.As("oncall@example.com")
		must(t, err)
		must(t, oncall.Patch(t.Context(), web("shop"), "kubectl-edit", "data: {greeting: bye}"))
		argo.Refresh("shop")
		expect(t, "the verdict after an edit", argo.Verdict("shop"), "OutOfSync")

		argo.Await("auto-sync", testargocd.Idle, "healed")
		argo.Edit(web("healed"), "kubectl-edit", "data: {greeting: bye}")
		argo.Await("self-heal", func(app kube.Content) bool {
			return testargocd.Idle(app) && kube.String(argo.Get(web("healed")), "data", "greeting") == "hello"
		}, "healed")
		argo.Await("the ApplicationSet's", func(kube.Content) bool { return true }, "generated")

		expect(t, "the answer to the token", call(t, http.MethodGet, "/api/v1/applications/loud/manifests", argo.Token), http.StatusOK)
		expect(t, "the answer to no token", call(t, http.MethodGet, "/api/v1/applications", ""), http.StatusUnauthorized)
		expect(t, "the answer to a write", call(t, http.MethodDelete, "/api/v1/applications/loud", argo.Token), http.StatusForbidden)

		argo.Configure(map[string]string{"resource.customizations.ignoreDifferences.ConfigMap": "jsonPointers: [/data]"})
		argo.Refresh("shop")
		expect(t, "the verdict under a new rule", argo.Verdict("shop"), "Synced")

		dir := t.TempDir()
		argo.Record(dir)
		unpacked, err := recording.UnpackFrom(os.DirFS(dir), t.TempDir())
		must(t, err)
		for file, text := range map[string]string{unpacked.Snapshot: "kube-root-ca.crt", dir + "/audit.log.gz": "oncall@example.com"} {
			content, err := textfile.ReadFile(file)
			must(t, err)
			expect(t, text+" in the recording", strings.Contains(string(content), text), true)
		}
		expect(t, "the recorded commit", argo.Git.Git("--git-dir", unpacked.Sources+"fleet.git", "log", "--format=%s"), "Add three")
	})
}

func call(t *testing.T, method, path, token string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, testargocd.ServerURL+path, nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	must(t, err)
	return response.StatusCode
}
