package snapshot

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

func TestRepositoriesThatArgoCDCMLists(t *testing.T) {
	cluster := server(t)
	apply(t, cluster, doc("v1 Namespace legacy")+doc("v1 Secret legacy/git", "stringData: {user: bot, key: canary}")+`---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: legacy}
data:
  repositories: |
    - url: https://git.example.com/shop
      githubAppID: 12345678
      usernameSecret: {name: git, key: user}
      passwordSecret: {name: git, key: key}
  repository.credentials: |
    - {url: registry.example.com, enableOci: true, passwordSecret: {name: gone, key: key}}
`)
	t.Cleanup(func() {
		must(t, cluster.Delete(context.WithoutCancel(t.Context()), kube.Key{Kind: "ConfigMap", Namespace: "legacy", Name: settingsName}))
	})
	config := account(t, cluster, testcluster.Account{Name: "legacy-reader", Rules: readAll()})
	source := setup{config: config}.source(t).(*liveSource)
	settings, err := kube.NewObject(source.unmasked(t.Context(), source.configMapQuery("legacy", settingsName)))
	must(t, err)
	got := source.legacyRepositories(t.Context(), &ControlPlane{Namespace: "legacy", ConfigMaps: map[string]*kube.Object{settingsName: settings}})
	want := []RepositorySecret{
		{InConfigMap: true, Data: map[string]string{"url": "https://git.example.com/shop", "githubAppID": "12345678", "username": "bot", "password": "canary"}},
		{InConfigMap: true, Template: true, Data: map[string]string{"url": "registry.example.com", "enableOCI": "true", "password": ""}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatCannotBeWatchedIsNotGivenToHelm(t *testing.T) {
	live, _, _ := setup{config: account(t, server(t), testcluster.Account{Name: "api-reader", Rules: readAll()})}.open(t)
	dump, _, _ := mustOpenText(t, smallDump, Options{})
	for _, source := range []Source{live, dump} {
		if apis := source.Cluster(t.Context(), inCluster).APIVersions(); slices.Contains(apis, "v1/ComponentStatus") || !slices.Contains(apis, "v1/Node") {
			t.Errorf("APIVersions() = %v", apis)
		}
	}
}

func TestInClusterSurvivesARename(t *testing.T) {
	source, _, _ := mustOpenText(t, smallDump+clusterSecret("argocd/own", "name: hub, server: 'https://kubernetes.default.svc'"), Options{})
	if cluster := source.Cluster(t.Context(), Destination{Name: localName}); cluster.Name != "hub" || cluster.Problem != "" {
		t.Errorf("in-cluster is %s: %s", cluster.Name, cluster.Problem)
	}
}
