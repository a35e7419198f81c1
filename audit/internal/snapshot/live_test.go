package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

const queueCount = 25

var (
	queueKind = schema.GroupKind{Group: "data.example.com", Kind: "Queue"}
	quick     = tuning{pageSize: 500, timeout: 30 * time.Second, backoff: time.Millisecond, longestWait: 2 * time.Second}
	seeded    sync.Once
)

// server gives the package's server, with Argo CD in the namespace argocd and a small shop.
func server(t *testing.T) *testcluster.Cluster {
	t.Helper()
	cluster := testcluster.Shared(t)
	seeded.Do(func() {
		must(t, cluster.InstallArgoCD(t.Context(), testcluster.ArgoCD{}))
		manifests := doc("v1 Namespace shop") + doc("v1 Namespace team") + crd("queues", queueKind.Group, queueKind.Kind) +
			application("argocd/shop", "spec: {source: {repoURL: 'https://git:canary@git.example.com/shop'}}") +
			application("team/blog", "status: {controllerNamespace: argocd}") +
			doc("v1 Secret argocd/repo", "+labels: {argocd.argoproj.io/secret-type: repository}", "stringData: {password: canary}") +
			doc("v1 Secret shop/db", "stringData: {a: canary}") + doc("v1 ConfigMap shop/web", "data: {a: b}") + doc("v1 ConfigMap team/web")
		apply(t, cluster, manifests)
		for i := range queueCount {
			apply(t, cluster, doc(fmt.Sprintf("data.example.com/v1 Queue shop/q%02d", i)))
		}
	})
	return cluster
}

func apply(t *testing.T, cluster *testcluster.Cluster, manifests string) {
	t.Helper()
	must(t, cluster.Apply(t.Context(), manifests, testcluster.ApplyOptions{}))
}

func account(t *testing.T, cluster *testcluster.Cluster, account testcluster.Account) *rest.Config {
	t.Helper()
	config, err := cluster.CreateAccount(t.Context(), account)
	must(t, err)
	return config
}

func readAll() []rbacv1.PolicyRule { return []rbacv1.PolicyRule{testcluster.Read("*", "*")} }

// setup is how a test reaches the clusters.
type setup struct {
	Options
	config   *rest.Config
	contexts map[string]*rest.Config
	tuning   tuning
}

func (s setup) source(t *testing.T) Source {
	t.Helper()
	s.Masker, s.Kubeconfig = testMasker, filepath.Join(t.TempDir(), "kubeconfig")
	s.ArgoCDNamespace = cmp.Or(s.ArgoCDNamespace, "argocd")
	must(t, testcluster.WriteKubeconfig(s.Kubeconfig, s.config, s.contexts))
	source, err := openLive(s.Options, cmp.Or(s.tuning, quick))
	must(t, err)
	return source
}

func (s setup) open(t *testing.T) (Source, *ControlPlane, *Private) {
	t.Helper()
	source := s.source(t)
	plane, private, err := source.ControlPlane(t.Context())
	must(t, err)
	return source, plane, private
}

func whole(kinds ...schema.GroupKind) Plan {
	plan := Plan{Full: map[schema.GroupKind][]string{}}
	for _, kind := range kinds {
		plan.Full[kind] = nil
	}
	return plan
}

func keyIn(kind schema.GroupKind, namespace, name string) kube.Key {
	return kube.Key{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

func TestALiveClusterIsReadAndSaved(t *testing.T) {
	ctx := t.Context()
	source, plane, private := setup{config: account(t, server(t), testcluster.Account{Name: "reader", Rules: readAll()})}.open(t)
	if !plane.Live || len(plane.Applications) != 2 || len(plane.Projects) != 1 || len(plane.ConfigMaps) != 2 || plane.Controller == nil || plane.Warnings != nil {
		t.Errorf("got %+v", plane)
	}
	assertContains(t, string(private.Applications[plane.Applications[0].Key()].JSON()), "git:canary@")
	assertContains(t, private.Repositories[0].Data["password"], "canary")

	cluster := source.Cluster(ctx, inCluster)
	if cluster != source.Cluster(ctx, Destination{Name: localName}) || cluster.UID == "" || !strings.HasPrefix(cluster.KubeVersion, "v1.") {
		t.Errorf("got %+v", cluster)
	}
	assertContains(t, cluster.ReadBy, "system:serviceaccount:default:reader")
	source.List(ctx, cluster, Plan{Full: map[schema.GroupKind][]string{configMapKind: {"v9"}, queueKind: {"v1", "v1beta1"}}, Rest: true})
	assertContains(t, kube.String(cluster.Get(keyIn(configMapKind, "shop", "web"), "v1").Content(), "data", "a"), "b")
	assertContains(t, string(cluster.Get(keyIn(queueKind, "shop", "q00"), "v1beta1").JSON()), `{"apiVersion":"data.example.com/v1beta1"`)
	if secret := cluster.Get(keyIn(secretKind, "shop", "db"), "v1").Content(); secret["data"] != nil || !cluster.Kind(secretKind).MetadataOnly {
		t.Errorf("more than the metadata was read: %v", secret)
	}
	assertWhyNot(t, cluster, keyIn(configMapKind, "shop", "gone"), Absent, "")
	assertWhyNot(t, cluster, kube.Key{Group: "apps", Kind: "ReplicaSet", Namespace: "shop", Name: "web"}, Unknown, "no list of replicasets")
	assertWhyNot(t, cluster, kube.Key{Group: "absent.example.com", Kind: "A", Name: "a"}, NotServed, "")

	saved := written(t, &Snapshot{plane, []*Cluster{cluster}})
	source.List(ctx, cluster, whole(secretKind))
	assertContains(t, kube.String(cluster.Get(keyIn(secretKind, "shop", "db"), "v1").Content(), "data", "a"), "masked-")
	for _, text := range []string{saved, written(t, &Snapshot{plane, []*Cluster{cluster}})} {
		if strings.Contains(text, "canary") || strings.Contains(text, "Y2FuYXJ5") {
			t.Error("the snapshot holds a secret value")
		}
	}

	fromFile, filePlane, _ := mustOpenText(t, saved, Options{})
	filePlane.Live = true
	if written(t, &Snapshot{filePlane, []*Cluster{fromFile.Cluster(ctx, inCluster)}}) != saved {
		t.Error("the file does not give what the cluster gave")
	}
	again, err := source.Applications(ctx)
	must(t, err)
	if !slices.EqualFunc(again, plane.Applications, func(a, b *kube.Object) bool { return slices.Equal(a.JSON(), b.JSON()) }) {
		t.Error("the Applications changed, though nothing wrote them")
	}
}

func TestTheBuiltInKindsAreTheServers(t *testing.T) {
	source, _, _ := setup{config: server(t).Config}.open(t)
	cluster, table := source.Cluster(t.Context(), inCluster), builtinKinds()
	assertContains(t, cluster.ReadBy, "admin")
	for _, kind := range cluster.Kinds() {
		if known := table[kind.GroupKind]; !strings.HasSuffix(kind.Group, "example.com") &&
			(known.Resource != kind.Resource || known.Namespaced != kind.Namespaced || !slices.Equal(known.Versions, kind.Versions)) {
			t.Errorf("the server has %+v, and the table %+v", *kind, known)
		}
	}
}

func TestRequestsGrowWithKindsAndPages(t *testing.T) {
	proxy, paged := newProxy(t, server(t).Config), quick
	paged.pageSize = 10
	source, _, _ := setup{config: proxy.config, tuning: paged}.open(t)
	cluster := source.Cluster(t.Context(), inCluster)
	if got := proxy.count(""); got > 14 {
		t.Errorf("the control plane and discovery took %d requests", got)
	}
	proxy.misbehave("", nil)
	plan := Plan{Full: whole(queueKind).Full, Rest: true}
	source.List(t.Context(), cluster, plan)
	source.List(t.Context(), cluster, plan)
	pages := 0
	for _, kind := range cluster.Kinds() {
		if !isShortLived(kind.GroupKind) {
			pages += max(1, (kind.Count+paged.pageSize-1)/paged.pageSize)
		}
	}
	if proxy.count("") != pages || proxy.count("/queues") != 3 || cluster.Kind(queueKind).Count != queueCount {
		t.Errorf("%d requests for %d pages, %d of them for Queues", proxy.count(""), pages, proxy.count("/queues"))
	}
}

func TestOnlyGETLeavesTheProcess(t *testing.T) {
	proxy := newProxy(t, server(t).Config)
	source, ok := setup{config: proxy.config}.source(t).(*liveSource)
	if !ok {
		t.Fatal("the source is not live")
	}
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		err := source.own.discovery.RESTClient().Verb(method).AbsPath("/api/v1/namespaces/shop/configmaps/gone").Do(t.Context()).Error()
		if err == nil || !strings.Contains(err.Error(), "only reads") || proxy.count("") > 0 {
			t.Errorf("%s gave %v", method, err)
		}
	}
}

func TestWithoutPermissionForSecrets(t *testing.T) {
	rules := []rbacv1.PolicyRule{testcluster.Read(argoGroup, "*"), testcluster.Read("apps", "*"), testcluster.Read("", "configmaps")}
	source, plane, private := setup{config: account(t, server(t), testcluster.Account{Name: "no-secrets", Rules: rules})}.open(t)
	if len(plane.Warnings) != 1 || len(private.Repositories) > 0 {
		t.Fatalf("warnings %q", plane.Warnings)
	}
	assertContains(t, plane.Warnings[0], "repository and cluster credentials could not be read")
	cluster := source.Cluster(t.Context(), inCluster)
	source.List(t.Context(), cluster, whole(secretKind, configMapKind))
	assertWhyNot(t, cluster, keyIn(secretKind, "shop", "db"), Unknown, "cannot list secrets: 403 Forbidden")
	assertWhyNot(t, cluster, keyIn(configMapKind, "shop", "gone"), Absent, "")
	assertContains(t, source.Cluster(t.Context(), Destination{Name: "edge"}).Problem, "cluster Secrets could not be read")
}

func TestWithPermissionInArgoCDsNamespaceOnly(t *testing.T) {
	config := account(t, server(t), testcluster.Account{Name: "confined", NamespaceRules: map[string][]rbacv1.PolicyRule{"argocd": readAll()}})
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, testcluster.WriteKubeconfig(path, config, nil))
	source, err := OpenLive(Options{Masker: testMasker, Kubeconfig: path})
	must(t, err)
	plane, _, err := source.ControlPlane(t.Context())
	must(t, err)
	_, plane, _ = mustOpenText(t, written(t, &Snapshot{ControlPlane: plane}), Options{})
	if len(plane.Applications) != 1 || plane.ConfigMaps[settingsName] == nil || !plane.OtherNamespacesUnread {
		t.Errorf("got %+v", plane)
	}
	assertContains(t, strings.Join(plane.Warnings, "\n"), "Applications may be listed only in the namespace argocd")
}

func TestWhenThereIsNothingToAudit(t *testing.T) {
	_, _, err := setup{config: account(t, server(t), testcluster.Account{Name: "nobody"})}.source(t).ControlPlane(t.Context())
	assertContains(t, fmt.Sprint(err), "cannot list Applications")

	proxy := newProxy(t, server(t).Config)
	for _, fault := range []fault{answer(http.StatusNotFound, ""), answer(http.StatusOK, `{"kind": "ApplicationList", "items": []}`)} {
		proxy.misbehave("/applications", fault)
		if _, _, err := (setup{config: proxy.config}).source(t).ControlPlane(t.Context()); !errors.Is(err, ErrNoApplications) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAKubeconfigThatCannotBeUsed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	_, err := OpenLive(Options{Masker: testMasker, Kubeconfig: path})
	assertContains(t, fmt.Sprint(err), "cannot read the kubeconfig")
	must(t, testcluster.WriteKubeconfig(path, &rest.Config{Host: "https://cluster.invalid"}, nil))
	_, err = OpenLive(Options{Masker: testMasker, Kubeconfig: path, Context: "prod"})
	assertContains(t, fmt.Sprint(err), `no context "prod"; it has: default`)
}
