// Package fleet generates Applications at any scale for the benchmark: their repositories, and their live objects.
package fleet

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// objects is one Application's twelve manifests, with APP for its name and TAG for its version.
//
//go:embed objects.yaml
var objects string

// Repositories is how many repositories share the Applications.
const Repositories = 5

// Period is the number of Applications after which type, repository and drift all repeat.
const Period = 30

// App is an Application, by its number.
type App int

// The ways in which an Application is written.
const (
	Helm      = "Helm"
	Kustomize = "Kustomize"
	Directory = "Directory"
)

// Name is also its namespace's.
func (a App) Name() string { return fmt.Sprintf("app-%05d", int(a)) }

// Type is Helm, Kustomize and Directory in turn.
func (a App) Type() string { return []string{Helm, Kustomize, Directory}[a%3] }

// Repository is the folder of its repository.
func (a App) Repository() string { return fmt.Sprintf("fleet-%d", a%Repositories) }

// Path is its folder in that repository.
func (a App) Path() string { return "apps/" + a.Name() }

// Drifts says that one of its Deployments is edited by hand: one Application in ten.
func (a App) Drifts() bool { return a%10 == 7 }

// Manifests is what its source renders to.
func (a App) Manifests(tag string) string { return fill(objects, a.Name(), tag) }

func fill(text, name, tag string) string {
	return strings.NewReplacer("APP", name, "TAG", tag).Replace(text)
}

// Files is its source, by path within its folder.
func (a App) Files(tag string) map[string]string {
	files := map[string]string{}
	var names []string
	for i, manifest := range strings.Split(objects, "---\n") {
		name := fmt.Sprintf("object-%02d.yaml", i)
		switch names = append(names, name); a.Type() {
		case Helm:
			files["templates/"+name] = fill(manifest, "{{ .Release.Name }}", "{{ .Values.tag }}")
		case Kustomize:
			files["base/"+name] = fill(manifest, a.Name(), "base")
		default:
			files[name] = fill(manifest, a.Name(), tag)
		}
	}
	switch a.Type() {
	case Helm:
		files["Chart.yaml"] = "apiVersion: v2\nname: " + a.Name() + "\nversion: 1.0.0\n"
		files["values.yaml"] = "tag: " + tag + "\n"
	case Kustomize:
		files["base/kustomization.yaml"] = "resources: [" + strings.Join(names, ", ") + "]\n"
		files["kustomization.yaml"] = fmt.Sprintf("resources: [base]\nnamespace: %s\nimages: [{name: registry.example.com/%[1]s, newTag: %q}]\n", a.Name(), tag)
	}
	return files
}

// Objects is what Argo CD applies for it.
func (a App) Objects(tag string) ([]kube.Content, error) {
	var all []kube.Content
	err := textfile.Objects(a.Name(), strings.NewReader(a.Manifests(tag)), func(content kube.Content, _ int) error {
		key, _ := kube.KeyOf(content)
		kube.Set(content, a.Name(), "metadata", "namespace")
		kube.Set(content, fmt.Sprintf("%s:%s/%s:%[1]s/%[4]s", a.Name(), key.Group, key.Kind, key.Name), "metadata", "annotations", kube.ArgoCDPrefix+"tracking-id")
		all = append(all, content)
		return nil
	})
	return all, err
}

// Application is its Argo CD resource, Synced at a revision of the repository under origin.
func (a App) Application(origin, revision string, now time.Time) (kube.Content, error) {
	all, err := a.Objects(FirstTag)
	var resources []any
	for _, content := range all {
		key, version := kube.KeyOf(content)
		resources = append(resources, kube.Content{
			"group": key.Group, "version": version, "kind": key.Kind, "namespace": key.Namespace, "name": key.Name, "status": "Synced",
		})
	}
	source := kube.Content{"repoURL": origin + a.Repository(), "path": a.Path(), "targetRevision": "main"}
	stamp := now.UTC().Format(time.RFC3339)
	return kube.Content{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": kube.Content{"name": a.Name(), "namespace": "argocd", "labels": kube.Content{"team": fmt.Sprint("team-", int(a%6))}},
		"spec": kube.Content{
			"project": "default", "source": source,
			"destination":       kube.Content{"name": "in-cluster", "namespace": a.Name()},
			"ignoreDifferences": []any{kube.Content{"group": "apps", "kind": "Deployment", "jqPathExpressions": []any{".spec.replicas"}}},
		},
		"status": kube.Content{
			"sync": kube.Content{"status": "Synced", "revision": revision}, "sourceType": a.Type(), "reconciledAt": stamp, "resources": resources,
			"history": []any{kube.Content{"id": 0, "revision": revision, "source": source, "deployedAt": stamp}},
		},
	}, err
}
