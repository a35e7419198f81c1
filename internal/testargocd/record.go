package testargocd

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// unrecorded are the resources that say nothing of drift.
var unrecorded = []string{"events", "leases", "flowschemas", "prioritylevelconfigurations", "componentstatuses", "ipaddresses"}

// Record writes the installation into dir, in the form that recording.UnpackFrom reads: cluster.json.gz, the Git
// repository as fleet/ and, where they exist, charts/ and audit.log.gz. It replaces those of an earlier recording.
func (a *ArgoCD) Record(dir string) {
	a.t.Helper()
	for _, name := range []string{"fleet", "charts", "audit.log.gz"} {
		a.must(os.RemoveAll(filepath.Join(dir, name)))
	}
	a.Git.Git("gc", "--quiet", "--prune=now")
	packs, err := filepath.Glob(filepath.Join(a.Git.Dir, "objects", "pack", "pack-*"))
	a.must(err)
	packs = slices.DeleteFunc(packs, func(name string) bool { return !slices.Contains([]string{".pack", ".idx"}, filepath.Ext(name)) })
	a.must(os.MkdirAll(filepath.Join(dir, "fleet", "objects", "pack"), 0o750))
	for _, name := range append(packs, filepath.Join(a.Git.Dir, "HEAD"), filepath.Join(a.Git.Dir, "packed-refs")) {
		content, err := os.ReadFile(name)
		a.must(err)
		a.must(os.WriteFile(filepath.Join(dir, "fleet", strings.TrimPrefix(name, a.Git.Dir)), content, 0o600))
	}
	if _, err := os.Stat(a.Sources + "charts"); err == nil {
		a.must(os.CopyFS(filepath.Join(dir, "charts"), os.DirFS(a.Sources+"charts")))
	}
	a.Dump(filepath.Join(dir, "cluster.json.gz"))
	if a.AuditLog != "" {
		log, err := os.ReadFile(a.AuditLog)
		a.must(err)
		a.writeGzipped(filepath.Join(dir, "audit.log.gz"), log)
	}
}

// Bundle writes the Git repository as one file, for git clone. The path is absolute.
func (a *ArgoCD) Bundle(path string) {
	a.t.Helper()
	a.Git.Git("bundle", "create", "--quiet", path, "--all")
}

// Dump writes the cluster's objects, gzipped, as kubectl get -A -o json --show-managed-fields prints them. It leaves out
// Argo CD's Secret, and its CRDs, which are its authors' work.
func (a *ArgoCD) Dump(path string) {
	a.t.Helper()
	client, err := discovery.NewDiscoveryClientForConfig(a.Cluster.Config)
	a.must(err)
	groups, err := client.ServerPreferredResources()
	if !discovery.IsGroupDiscoveryFailedError(err) {
		a.must(err)
	}
	var items []kube.Content
	for _, group := range groups {
		version, err := schema.ParseGroupVersion(group.GroupVersion)
		a.must(err)
		for _, resource := range group.APIResources {
			if !slices.Contains(resource.Verbs, "list") || slices.Contains(unrecorded, resource.Name) {
				continue
			}
			list, err := a.Cluster.Dynamic.Resource(version.WithResource(resource.Name)).List(a.ctx, metav1.ListOptions{})
			a.must(err)
			for _, item := range list.Items {
				items = append(items, item.Object)
			}
		}
	}
	items = slices.DeleteFunc(items, func(item kube.Content) bool {
		key, _ := kube.KeyOf(item)
		return slices.Contains([]string{"argocd-secret", "applications.argoproj.io", "appprojects.argoproj.io", "applicationsets.argoproj.io"}, key.Name)
	})
	a.writeGzipped(path, []byte(a.encode(kube.Content{"apiVersion": "v1", "kind": "List", "items": items})))
}

func (a *ArgoCD) writeGzipped(path string, content []byte) {
	a.t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(content)
	a.must(err)
	a.must(writer.Close())
	a.must(os.WriteFile(path, packed.Bytes(), 0o600))
}
