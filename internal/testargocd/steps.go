package testargocd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const refreshAnnotation = kube.ArgoCDPrefix + "refresh"

var applications = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}

// ApplicationKey is the key of an Application in Argo CD's own namespace.
func ApplicationKey(name string) kube.Key {
	return kube.Key{Group: applications.Group, Kind: "Application", Namespace: Namespace, Name: name}
}

// Commit changes files on main, dated now, and gives the commit's hash. Argo CD learns of it by Refresh or Sync.
func (a *ArgoCD) Commit(subject string, files testgit.Files) string {
	a.t.Helper()
	a.Git.Now = time.Now()
	return a.Git.Commit(subject, files)
}

const applicationManifest = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]q, namespace: argocd}
spec:
  project: default
  source: {repoURL: %[2]q, path: %[1]q, targetRevision: main}
  destination: {server: "https://kubernetes.default.svc", namespace: %[1]q}
`

// CreateApplication makes an Application for the folder of its name, and the namespace of its name. changes is a merge
// patch over it, in YAML, such as "spec: {syncPolicy: {automated: {selfHeal: true}}}".
func (a *ArgoCD) CreateApplication(name, changes string) {
	a.t.Helper()
	manifest, err := yaml.YAMLToJSON(fmt.Appendf(nil, applicationManifest, name, RepoURL))
	a.must(err)
	patch, err := yaml.YAMLToJSON([]byte(changes))
	a.must(err)
	if string(patch) != "null" {
		manifest, err = jsonpatch.MergePatch(manifest, patch)
		a.must(err)
	}
	a.must(a.Cluster.CreateNamespaces(a.ctx, name))
	a.Apply(string(manifest), testcluster.ApplyOptions{Manager: "kubectl-client-side-apply"})
}

// Apply applies manifests to the cluster, past Argo CD.
func (a *ArgoCD) Apply(manifests string, options testcluster.ApplyOptions) {
	a.t.Helper()
	a.must(a.Cluster.Apply(a.ctx, manifests, options))
}

// Edit patches a live object under a field manager, as testcluster's Patch does.
func (a *ArgoCD) Edit(key kube.Key, manager, patch string, subresources ...string) {
	a.t.Helper()
	a.must(a.Cluster.Patch(a.ctx, key, manager, patch, subresources...))
}

// Get reads a live object.
func (a *ArgoCD) Get(key kube.Key) kube.Content {
	a.t.Helper()
	content, err := a.Cluster.Get(a.ctx, key)
	a.must(err)
	return content
}

// Verdict is an Application's sync status.
func (a *ArgoCD) Verdict(name string) string {
	a.t.Helper()
	return kube.String(a.Get(ApplicationKey(name)), "status", "sync", "status")
}

// Refresh has Argo CD compare these Applications, all at once, with the head of their branch.
func (a *ArgoCD) Refresh(names ...string) {
	a.t.Helper()
	a.request(names, func(string) kube.Content {
		return kube.Content{"metadata": kube.Content{"annotations": kube.Content{refreshAnnotation: "normal"}}}
	})
	a.Await("a refresh", func(app kube.Content) bool { return kube.Get(app, "metadata", "annotations", refreshAnnotation) == nil }, names...)
}

// Sync syncs these Applications, all at once, as the Sync button does, and then refreshes them. It does not prune, and a
// sync that fails is no failure of the test.
func (a *ArgoCD) Sync(names ...string) {
	a.t.Helper()
	a.SyncWith(nil, names...)
}

// SyncWith is Sync with further fields of operation.sync, such as prune or resources.
func (a *ArgoCD) SyncWith(fields kube.Content, names ...string) {
	a.t.Helper()
	a.request(names, func(name string) kube.Content {
		sync := kube.Content{"syncOptions": kube.Get(a.Get(ApplicationKey(name)), "spec", "syncPolicy", "syncOptions")}
		maps.Copy(sync, fields)
		return kube.Content{
			"operation": kube.Content{"initiatedBy": kube.Content{"username": "admin"}, "sync": sync},
			"status":    kube.Content{"operationState": nil},
		}
	})
	a.Await("a sync", Idle, names...)
	a.Refresh(names...)
}

// Idle reports whether an Application's last operation has ended, and no other is asked for.
func Idle(app kube.Content) bool {
	return app["operation"] == nil && kube.Get(app, "status", "operationState", "finishedAt") != nil
}

// request patches Applications as argocd-server would.
func (a *ArgoCD) request(names []string, patchFor func(name string) kube.Content) {
	a.t.Helper()
	var group errgroup.Group
	for _, name := range names {
		patch := a.encode(patchFor(name))
		group.Go(func() error { return a.Cluster.Patch(a.ctx, ApplicationKey(name), "argocd-server", patch) })
	}
	a.must(group.Wait())
}

// Await waits until each of these Applications has existed and met a condition.
func (a *ArgoCD) Await(what string, met func(app kube.Content) bool, names ...string) {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	waiting := slices.Clone(names)
	for len(waiting) > 0 {
		// A watch starts with the objects as they are now.
		watch, err := a.Cluster.Dynamic.Resource(applications).Namespace(Namespace).Watch(ctx, metav1.ListOptions{})
		if err != nil {
			a.must(fmt.Errorf("waiting for %s of %v: %w", what, waiting, err))
		}
		for event := range watch.ResultChan() {
			if app, ok := event.Object.(*unstructured.Unstructured); ok && slices.Contains(waiting, app.GetName()) && met(app.Object) {
				waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == app.GetName() })
			}
			if len(waiting) == 0 {
				break
			}
		}
		watch.Stop()
	}
}
