// Package testargocd runs a real Argo CD, with no pods, on the control plane of testcluster. The programs come from the
// folder that ARGOCD_ASSETS names: bin/argocd, bin/redis-server, crds/ and, to come before the one on PATH, bin/helm.
package testargocd

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const (
	// Namespace is Argo CD's own.
	Namespace = "argocd"
	// RepoURL is that of ArgoCD.Git. Each installation has a network of its own, so addresses are fixed.
	RepoURL = recording.Origin + "fleet.git"

	originAddress = "127.0.0.1:8418"
	patience      = 4 * time.Minute
)

// Options says what to run beside the application controller, the repo-server and Redis.
type Options struct {
	// Settings and Parameters are the data of argocd-cm and argocd-cmd-params-cm.
	Settings, Parameters map[string]string
	// Manifests are applied before Argo CD starts. It reads the schemas of CRDs that come later only in time. If they
	// hold a MutatingAdmissionPolicy, the API server serves that kind at v1beta1.
	Manifests string
	// Env holds further NAME=value pairs for each part of Argo CD.
	Env []string
	// ControllerManager runs kube-controller-manager, which makes ReplicaSets, scales, aggregates roles and collects garbage.
	ControllerManager bool
	// AuditPolicy is a Kubernetes audit policy, such as AuditWrites. With one, the API server writes ArgoCD.AuditLog.
	AuditPolicy string
	// Server runs argocd-server at ServerURL, and sets ArgoCD.Token.
	Server bool
	// Plugin is a plugin.yaml, for which an argocd-cmp-server runs.
	Plugin string
	// ApplicationSets runs the ApplicationSet controller.
	ApplicationSets bool
}

// ArgoCD is a running installation. Its methods end the test when they fail.
type ArgoCD struct {
	// Version is such as "3.4.3".
	Version string
	// Cluster acts as an administrator.
	Cluster *testcluster.Cluster
	// Git is served at RepoURL.
	Git *testgit.Repository
	// Sources is served at recording.Origin: Git repositories, and plain files below charts/.
	Sources string
	// Kubeconfig is the file of an account that may get and list everything, and nothing else.
	Kubeconfig string
	// AuditLog is a file of JSON lines.
	AuditLog string
	// Token is that of the account "auditor", which has role:readonly.
	Token string

	t       *testing.T
	options Options
	// ctx ends, with the reason, when a part does.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// dir holds logs, sockets and kubeconfigs.
	dir, assets string
	stops       []func()
}

// Run gives body a new installation. Without the programs the test is skipped, or under CI fails.
//
// Argo CD's controller listens on every address, so the test is run again in a process with a network and a process
// table of its own, which takes every server with it when it ends. A test calls Run once, and does its work in body.
func Run(t *testing.T, options Options, body func(t *testing.T, argo *ArgoCD)) {
	t.Helper()
	assets := Require(t)
	if !isolated(t) {
		return
	}
	a := &ArgoCD{t: t, options: options, assets: assets, dir: os.TempDir()}
	a.ctx, a.cancel = context.WithCancelCause(t.Context())
	t.Cleanup(a.showLogs)
	a.serveSources()
	a.startCluster()
	a.install()
	if options.Manifests != "" {
		a.Apply(options.Manifests, bySetup)
	}
	a.startParts()
	body(t, a)
}

func (a *ArgoCD) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err, "\n", context.Cause(a.ctx))
	}
}

// write makes a file in the installation's folder, and gives its path.
func (a *ArgoCD) write(name, content string) string {
	a.t.Helper()
	path := filepath.Join(a.dir, name)
	a.must(os.MkdirAll(filepath.Dir(path), 0o700))
	a.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (a *ArgoCD) serveSources() {
	a.Sources = filepath.Join(a.dir, "sources") + string(filepath.Separator)
	a.Git = testgit.Init(a.t, a.Sources+"fleet.git")
	a.Git.URL = RepoURL
	routes := http.NewServeMux()
	routes.Handle("/", testgit.Handler(a.t, a.Sources))
	routes.Handle("/charts/", http.FileServer(http.Dir(a.Sources)))
	listener, err := net.Listen("tcp", originAddress)
	a.must(err)
	go func() { a.cancel(http.Serve(listener, routes)) }()
}

// AuditWrites is a policy that logs every write with its request.
const AuditWrites = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, resources: [{group: "", resources: [events]}, {group: coordination.k8s.io}]}
- {level: Metadata, verbs: [create, update, patch, delete], resources: [{group: "", resources: [secrets, serviceaccounts/token]}]}
- {level: Request, verbs: [create, update, patch, delete]}
`

func (a *ArgoCD) startCluster() {
	flags := []testcluster.Flag{
		// The network has only loopback, which the reconciler of the Service "kubernetes" refuses.
		{Name: "advertise-address", Value: "127.0.0.1"},
		{Name: "endpoint-reconciler-type", Value: "none"},
		{Name: "enable-priority-and-fairness", Value: "false"},
	}
	if strings.Contains(a.options.Manifests, "MutatingAdmissionPolicy") {
		flags = append(flags,
			testcluster.Flag{Name: "feature-gates", Value: "MutatingAdmissionPolicy=true"},
			testcluster.Flag{Name: "runtime-config", Value: "admissionregistration.k8s.io/v1beta1=true"})
	}
	if a.options.AuditPolicy != "" {
		a.AuditLog = filepath.Join(a.dir, "audit.jsonl")
		flags = append(flags,
			testcluster.Flag{Name: "audit-policy-file", Value: a.write("audit-policy.yaml", a.options.AuditPolicy)},
			testcluster.Flag{Name: "audit-log-path", Value: a.AuditLog})
	}
	var err error
	a.Cluster, err = testcluster.Start(flags...)
	a.must(err)
	reader, err := a.Cluster.CreateAccount(a.ctx, testcluster.Account{Name: "driftaudit", Rules: []rbacv1.PolicyRule{testcluster.Read("*", "*")}})
	a.must(err)
	a.Kubeconfig = filepath.Join(a.dir, "driftaudit.kubeconfig")
	a.must(testcluster.WriteKubeconfig(a.Kubeconfig, reader, nil))
	if a.options.ControllerManager {
		a.startControllerManager()
	}
}
