package main

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// marked is part of every secret value in these tests.
const marked = "MARKED"

const gitPassword = marked + "-git-password"

// shop is an Argo CD installation of one test's own, on the shared API server, with a private repository.
// No Argo CD runs: deploy does what its sync would.
type shop struct {
	t       *testing.T
	name    string
	argocd  string
	cluster *testcluster.Cluster
	repo    *testgit.Repository
	gitDown atomic.Bool
}

func newShop(t *testing.T, name string) *shop {
	t.Helper()
	s := &shop{t: t, name: name, argocd: "argocd-" + name, cluster: testcluster.Shared(t)}
	s.repo = testgit.NewServer(t, testgit.RequirePassword("argocd", gitPassword), func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s.gitDown.Load() {
				http.Error(w, "down for maintenance", http.StatusNotFound)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}).NewRepository("shop.git")
	must(t, s.cluster.InstallArgoCD(t.Context(), testcluster.ArgoCD{Namespace: s.argocd, Settings: map[string]string{"installationID": name}}))
	s.addSecret("repository", fmt.Sprintf("{url: %q, username: argocd, password: %s}", s.repo.URL, gitPassword))
	return s
}

func (s *shop) apply(namespace, manifests string) {
	s.t.Helper()
	must(s.t, s.cluster.Apply(s.t.Context(), manifests, testcluster.ApplyOptions{Namespace: namespace, Manager: "kubectl-client-side-apply"}))
}

// addSecret gives Argo CD a Secret of the type "repository" or "cluster".
func (s *shop) addSecret(secretType, data string) {
	s.t.Helper()
	s.apply(s.argocd, fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: %[2]s,
  metadata: {name: %[1]s, labels: {argocd.argoproj.io/secret-type: %[1]s}}}`, secretType, data))
}

// app is an Application of a Deployment and a Secret, each named web.
type app struct {
	name string
	// on and destination are those of another cluster than Argo CD's.
	on          *testcluster.Cluster
	destination string
	// helm makes the source a chart that takes the Secret's value from this parameter.
	helm string
}

const workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {%s}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "registry.example.com/web:1.0"}]
---
apiVersion: v1
kind: Secret
metadata: {name: web, annotations: {%s}}
data: {dsn: %s}
`

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s}
spec: {project: default, source: %[2]s, destination: %[3]s}
status:
  controllerNamespace: %[7]s
  reconciledAt: %[5]q
  sync: {status: Synced, revision: %[4]q, comparedTo: {source: %[2]s, destination: %[3]s}}
  history: [{id: 0, revision: %[4]q, deployedAt: %[5]q, source: %[2]s}]
  resources:
  - {group: apps, version: v1, kind: Deployment, namespace: %[6]s, name: web, status: Synced}
  - {version: v1, kind: Secret, namespace: %[6]s, name: web, status: Synced}
`

func (s *shop) namespaceOf(app string) string { return s.name + "-" + app }

// deploy commits the Applications' manifests, applies them, and records that they are Synced.
func (s *shop) deploy(apps ...app) {
	s.t.Helper()
	encoded := func(a app) string { return base64.StdEncoding.EncodeToString([]byte(cmp.Or(a.helm, marked+"-in-git"))) }
	files := testgit.Files{}
	for _, a := range apps {
		if a.helm == "" {
			files[a.name+"/web.yaml"] = fmt.Sprintf(workload, "", "", encoded(a))
			continue
		}
		files[a.name+"/Chart.yaml"] = "{apiVersion: v2, name: web, version: 1.0.0}"
		files[a.name+"/templates/web.yaml"] = fmt.Sprintf(workload, "", "", "{{ b64enc .Values.db.password }}")
	}
	revision := s.repo.Commit("Add the shop", files)
	for _, a := range apps {
		namespace, target := s.namespaceOf(a.name), cmp.Or(a.on, s.cluster)
		tracking := func(kind string) string {
			return fmt.Sprintf("argocd.argoproj.io/tracking-id: '%s:%s:%s/web', argocd.argoproj.io/installation-id: %s", a.name, kind, namespace, s.name)
		}
		must(s.t, target.CreateNamespaces(s.t.Context(), namespace))
		must(s.t, target.Apply(s.t.Context(), fmt.Sprintf(workload, tracking("apps/Deployment"), tracking("/Secret"), encoded(a)),
			testcluster.ApplyOptions{Namespace: namespace}))

		source := fmt.Sprintf("{repoURL: %q, path: %s, targetRevision: main}", s.repo.URL, a.name)
		if a.helm != "" {
			source = strings.TrimSuffix(source, "}") + fmt.Sprintf(", helm: {parameters: [{name: db.password, value: %s}]}}", a.helm)
		}
		destination := fmt.Sprintf("{%s, namespace: %s}", cmp.Or(a.destination, `server: "https://kubernetes.default.svc"`), namespace)
		s.apply(s.argocd, fmt.Sprintf(application, a.name, source, destination, revision, time.Now().UTC().Format(time.RFC3339), namespace, s.argocd))
	}
}

// edit changes an Application's Deployment or Secret as a person would.
func (s *shop) edit(a app, kind, patch string) {
	s.t.Helper()
	group := map[string]string{"Deployment": "apps"}[kind]
	key := kube.Key{Group: group, Kind: kind, Namespace: s.namespaceOf(a.name), Name: "web"}
	must(s.t, cmp.Or(a.on, s.cluster).Patch(s.t.Context(), key, "kubectl-edit", patch))
}

// The edits that Argo CD does not see, and the findings that they make.
const (
	addLabel     = `{metadata: {labels: {debug: "true"}}}`
	labelFinding = " unmanaged-field metadata.labels.debug"
	addEnv       = `{spec: {template: {spec: {containers: [{name: web, env: [{name: SKIP_TLS_VERIFY, value: "true"}]}]}}}}`
	envFinding   = " unmanaged-field spec.template.spec.containers[web].env[SKIP_TLS_VERIFY]"
	addSecretKey = `{stringData: {extra: ` + marked + `-added-by-hand}}`
	keyFinding   = " unmanaged-field data.extra"
)

// workspace gives one whose binary reads the shop as a service account that has only these rules.
func (s *shop) workspace(rules ...rbacv1.PolicyRule) *workspace {
	s.t.Helper()
	w := newWorkspace(s.t)
	account, err := s.cluster.CreateAccount(s.t.Context(), testcluster.Account{Name: fmt.Sprint(s.name, "-", len(rules)), Rules: rules})
	must(s.t, err)
	must(s.t, testcluster.WriteKubeconfig(w.path("kubeconfig"), account, nil))
	w.env = append(w.env, "KUBECONFIG="+w.path("kubeconfig"), "DRIFTAUDIT_ARGOCD_NAMESPACE="+s.argocd)
	return w
}

var readEverything = testcluster.Read("*", "*")
