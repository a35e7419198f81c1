//go:build conformance

package offer_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

// story is described in testdata/stories.yaml.
type story struct {
	Application kube.Content      `json:"application"`
	Generated   bool              `json:"generated"`
	Git         map[string]string `json:"git"`
	Later       map[string]string `json:"later"`
	ByHand      string            `json:"byHand"`
	Controller  string            `json:"controller"`
	AlsoChanges []string          `json:"alsoChanges"`
	Finds       []string          `json:"finds"`
}

const childManifest = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  source: {repoURL: %[2]q, path: %[1]s, targetRevision: main}
  destination: {name: in-cluster, namespace: %[1]s}
  syncPolicy: {automated: {selfHeal: true}}
`

const setManifest = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop, namespace: argocd}
spec:
  generators: [{list: {elements: [{region: eu}, {region: us}]}}]
  template:
    metadata: {name: "shop-{{region}}"}
    spec:
      project: default
      source: {repoURL: "` + testargocd.RepoURL + `", path: shop-eu, targetRevision: main}
      destination: {name: in-cluster, namespace: "shop-{{region}}"}
      syncPolicy: {automated: {}}
`

// stage is a real Argo CD on which the stories have been played.
type stage struct {
	t       *testing.T
	argo    *testargocd.ArgoCD
	stories map[string]story
	names   []string
	started time.Time
	// env lets kubectl and argocd act as an administrator.
	env []string
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func play(t *testing.T, then func(*stage)) {
	t.Helper()
	options := testargocd.Options{Server: true, ApplicationSets: true, Manifests: string(must(os.ReadFile("testdata/cluster.yaml"))(t))}
	testargocd.Run(t, options, func(t *testing.T, argo *testargocd.ArgoCD) {
		// Argo CD reads the schemas once, and at its first start the server had not yet published the new CRD's.
		argo.Configure(nil)
		s := &stage{t: t, argo: argo, started: time.Now()}
		must(0, yaml.UnmarshalStrict(must(os.ReadFile("testdata/stories.yaml"))(t), &s.stories))(t)
		s.names = slices.Sorted(maps.Keys(s.stories))
		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		must(0, testcluster.WriteKubeconfig(kubeconfig, argo.Cluster.Config, nil))(t)
		s.env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "HOME="+t.TempDir(), "ARGOCD_AUTH_TOKEN="+argo.Token, "ARGOCD_OPTS=--plaintext",
			"ARGOCD_SERVER="+strings.TrimPrefix(testargocd.ServerURL, "http://"), "PATH="+os.Getenv("ARGOCD_ASSETS")+"/bin:"+os.Getenv("PATH"))
		argo.Edit(kube.Key{Kind: "ConfigMap", Namespace: testargocd.Namespace, Name: "argocd-rbac-cm"}, "test", `data: {policy.csv: "g, auditor, role:admin"}`)
		must(0, argo.Cluster.CreateNamespaces(t.Context(), s.names...))(t)

		files := s.files(func(story story) map[string]string { return story.Git })
		files["root/shop.yaml"] = setManifest
		for name, story := range s.stories {
			if !story.Generated {
				files["root/"+name+".yaml"] = merged(t, fmt.Sprintf(childManifest, name, testargocd.RepoURL), string(must(yaml.Marshal(story.Application))(t)))
			}
		}
		argo.Commit("Add the stories", files)
		argo.CreateApplication("root", "spec: {syncPolicy: {automated: {selfHeal: true}}}")
		argo.Await("the first sync", testargocd.Idle, s.names...)
		argo.Commit("Change some", s.files(func(story story) map[string]string { return story.Later }))
		s.settle()
		// Even without self-heal, auto-sync undoes a change once for each revision that it has not synced.
		argo.Sync(s.where(func(story story) bool {
			return story.Later == nil && (story.Controller != "" || story.ByHand != "") && !story.heals()
		})...)
		s.each(func(story story) string { return story.ByHand + "\n" + story.Controller })
		s.settle()
		then(s)
	})
}

func (s story) heals() bool {
	return !s.Generated && kube.Get(s.Application, "spec", "syncPolicy", "automated", "selfHeal") != false
}

func (s *stage) where(picks func(story) bool) []string {
	return slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return !picks(s.stories[name]) })
}

func (s *stage) files(of func(story) map[string]string) testgit.Files {
	files := testgit.Files{}
	for name, story := range s.stories {
		for path, text := range of(story) {
			if files[name+"/"+path] = text; text == "" {
				files[name+"/"+path] = testgit.Deleted
			}
		}
	}
	return files
}

// each runs one script of each story, in its namespace.
func (s *stage) each(script func(story) string) {
	s.t.Helper()
	for _, name := range s.names {
		if text := strings.TrimSpace(script(s.stories[name])); text != "" {
			if output, err := s.shell(`kubectl() { command kubectl --namespace=` + name + ` "$@"; }; ` + text); err != nil {
				s.t.Fatalf("%s: %v\n%s", name, err, output)
			}
		}
	}
}

func (s *stage) shell(script string) (string, error) {
	var output bytes.Buffer
	ctx, cancel := context.WithTimeout(s.t.Context(), 40*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-ec", script)
	command.WaitDelay = time.Second
	command.Env, command.Stdout, command.Stderr = s.env, &output, &output
	err := command.Run()
	return output.String(), err
}

// settle lets a commit reach the root, then its children, and waits for the syncs that this starts.
func (s *stage) settle() {
	s.t.Helper()
	// An automated sync is asked for just after the comparison that calls for it.
	const untilAsked = time.Second
	for _, names := range [][]string{{"root"}, s.names} {
		s.argo.Refresh(names...)
		time.Sleep(untilAsked)
		s.argo.Await("auto-sync", testargocd.Idle, names...)
	}
	s.t.Logf("settled after %s", time.Since(s.started).Round(time.Second))
}
