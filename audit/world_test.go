package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/testprogram"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

func TestMain(m *testing.M) {
	serveIfWorker()
	os.Exit(testcluster.Main(m))
}

// world is one Application on a real API server, with a real repository. The test plays Argo CD's part in a sync.
type world struct {
	t          *testing.T
	cluster    *testcluster.Cluster
	repository *testgit.Repository
	// name is the Application's, its destination namespace's and, with a suffix, Argo CD's.
	name       string
	serverSide bool
}

const origin = "https://git.example.com/"

func newWorld(t *testing.T, name string, serverSide bool) *world {
	t.Helper()
	if serverSide {
		name += "-ssa"
	}
	w := &world{t, testcluster.Shared(t), testgit.Init(t, filepath.Join(t.TempDir(), "fleet.git")), name, serverSide}
	must(t, w.cluster.InstallArgoCD(t.Context(), testcluster.ArgoCD{Namespace: name + "-argocd"}))
	must(t, w.cluster.CreateNamespaces(t.Context(), name))
	return w
}

func eachKindOfApply(t *testing.T, name string, test func(*testing.T, *world)) {
	t.Helper()
	for _, serverSide := range []bool{false, true} {
		t.Run(fmt.Sprintf("server-side=%t", serverSide), func(t *testing.T) { test(t, newWorld(t, name, serverSide)) })
	}
}

func (w *world) id() result.ApplicationID { return result.ApplicationID(w.name + "-argocd/" + w.name) }

func (w *world) options() audit.Options {
	kubeconfig := filepath.Join(w.t.TempDir(), "kubeconfig")
	must(w.t, testcluster.WriteKubeconfig(kubeconfig, w.cluster.Config, nil))
	return audit.Options{
		Access: audit.Access{Kubeconfig: kubeconfig, ArgoCDNamespace: w.name + "-argocd"},
		Git:    gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: origin, Target: filepath.Dir(w.repository.Dir) + "/"}}},
	}
}

// deploy commits manifests and syncs them. The Application has no verdict, so the audit goes by its own model alone.
func (w *world) deploy(manifests string) {
	w.t.Helper()
	w.repository.Commit("Deploy", testgit.Files{"app/all.yaml": manifests})
	spec := kube.Content{
		"project":     "default",
		"source":      kube.Content{"repoURL": origin + "fleet.git", "path": "app", "targetRevision": "main"},
		"destination": kube.Content{"name": "in-cluster", "namespace": w.name},
		"syncPolicy":  kube.Content{"syncOptions": []any{fmt.Sprintf("ServerSideApply=%t", w.serverSide)}},
	}
	must(w.t, w.cluster.ApplyObject(w.t.Context(), kube.Content{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": kube.Content{"name": w.name, "namespace": w.name + "-argocd"}, "spec": spec,
	}, testcluster.ApplyOptions{Manager: "kubectl-create"}))
	must(w.t, textfile.Objects("manifests", strings.NewReader(manifests), func(content kube.Content, _ int) error {
		if key, _ := kube.KeyOf(content); key.Kind != "CustomResourceDefinition" {
			id := fmt.Sprintf("%s:%s/%s:%s/%s", w.name, key.Group, key.Kind, w.name, key.Name)
			kube.Set(content, id, "metadata", "annotations", "argocd.argoproj.io/tracking-id")
		}
		return w.cluster.ApplyObject(w.t.Context(), content, testcluster.ApplyOptions{ServerSide: w.serverSide, Namespace: w.name})
	}))
}

func (w *world) edit(group, kind, name, manager, patch string) {
	w.t.Helper()
	must(w.t, w.cluster.Patch(w.t.Context(), kube.Key{Group: group, Kind: kind, Namespace: w.name, Name: name}, manager, patch))
}

// audit gives the Application's findings, and fails if any of it could not be audited.
func (w *world) audit() []result.Finding {
	w.t.Helper()
	res := run(w.t, w.options())
	assertCoverage(w.t, res, w.id(), result.Audited, "")
	return findingsOf(res, w.id())
}

// paste runs a snippet in a shell, with the real kubectl.
func (w *world) paste(snippets ...string) {
	w.t.Helper()
	testprogram.Command(w.t, "kubectl")
	shell := testprogram.Command(w.t, "sh", "-ec", strings.Join(snippets, "\n"))
	shell.Env = append(os.Environ(), "KUBECONFIG="+w.options().Access.Kubeconfig, "HOME="+w.t.TempDir())
	testprogram.Output(w.t, shell)
}
