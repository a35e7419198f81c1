package testcluster_test

import (
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCluster(t *testing.T) {
	cluster, ctx := testcluster.New(t), t.Context()
	must(t, cluster.InstallArgoCD(ctx, testcluster.ArgoCD{}))

	for name, serverSide := range map[string]bool{"client-side": false, "server-side": true} {
		t.Run("a "+name+" apply removes only what it applied", func(t *testing.T) {
			key, options := kube.Key{Kind: "ConfigMap", Namespace: "argocd", Name: name}, testcluster.ApplyOptions{ServerSide: serverSide, Namespace: "argocd"}
			manifest := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: "
			must(t, cluster.Apply(ctx, manifest+"{kept: a, dropped: b}}", options))
			must(t, cluster.Patch(ctx, key, "kubectl-edit", "data: {added: c}"))
			must(t, cluster.Apply(ctx, manifest+"{kept: a}}", options))
			live, err := cluster.Get(ctx, key)
			must(t, err)
			if data := kube.Map(live, "data"); len(data) != 2 || data["added"] != "c" || (kube.LastApplied(live) == nil) != serverSide {
				t.Errorf("got %v", live)
			}
		})
	}

	t.Run("an account has only its rules", func(t *testing.T) {
		config, err := cluster.CreateAccount(ctx, testcluster.Account{Name: "reader", Rules: []rbacv1.PolicyRule{testcluster.Read("", "configmaps")}})
		must(t, err)
		client := dynamic.NewForConfigOrDie(config)
		_, err = client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}).List(ctx, metav1.ListOptions{})
		must(t, err)
		if _, err = client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"}).List(ctx, metav1.ListOptions{}); !apierrors.IsForbidden(err) {
			t.Errorf("listing Secrets gave %v", err)
		}
	})
}
