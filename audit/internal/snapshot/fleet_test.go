package snapshot

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

// tunnel is an HTTP proxy that leads to one server only, and counts its connections.
func tunnel(t *testing.T, target string) (address string, connections *atomic.Int32) {
	t.Helper()
	to, err := url.Parse(target)
	must(t, err)
	connections = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upstream, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", to.Host)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer upstream.Close()
		downstream, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer downstream.Close()
		connections.Add(1)
		_, _ = io.WriteString(downstream, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, downstream) }()
		_, _ = io.Copy(downstream, upstream)
	}))
	t.Cleanup(server.Close)
	return server.URL, connections
}

// fleet is an Argo CD on the package's server, and a second server that it manages.
type fleet struct {
	hub, edge *testcluster.Cluster
	token     string
}

// register makes, or replaces, the edge cluster's Secret.
func (f fleet) register(t *testing.T, data string, config kube.Content) {
	t.Helper()
	if config["tlsClientConfig"] == nil {
		config["tlsClientConfig"] = kube.Content{"caData": f.edge.Config.CAData}
	}
	encoded, err := json.Marshal(config)
	must(t, err)
	_ = f.hub.Delete(t.Context(), keyIn(secretKind, "argocd", "edge"))
	apply(t, f.hub, clusterSecret("argocd/edge", fmt.Sprintf("name: edge, server: %q, config: %q, %s", f.edge.Config.Host, encoded, data)))
}

// read lists the ConfigMaps of the cluster named edge.
func (f fleet) read(t *testing.T, s setup) (Source, *Cluster) {
	t.Helper()
	if s.config == nil {
		s.config = f.hub.Config
	}
	source, _, _ := s.open(t)
	cluster := source.Cluster(t.Context(), Destination{Name: "edge"})
	source.List(t.Context(), cluster, whole(configMapKind, namespaceKind))
	return source, cluster
}

var shopSettings = keyIn(configMapKind, "shop", "web")

func assertIsEdge(t *testing.T, cluster *Cluster, readBy string) {
	t.Helper()
	if got := kube.String(cluster.Get(shopSettings, "v1").Content(), "data", "a"); got != "edge" {
		_, reason := cluster.WhyNot(shopSettings)
		t.Errorf("read %q from %s: %s", got, cluster.Name, reason)
	}
	assertContains(t, cluster.ReadBy, readBy)
}

func TestAFleetOfTwoServers(t *testing.T) {
	f := fleet{hub: server(t), edge: testcluster.New(t)}
	defer func() { must(t, f.hub.Delete(t.Context(), keyIn(secretKind, "argocd", "edge"))) }()
	apply(t, f.edge, doc("v1 Namespace shop")+doc("v1 Namespace team")+doc("v1 ConfigMap shop/web", "data: {a: edge}"))
	f.token = account(t, f.edge, testcluster.Account{Name: "manager", Rules: readAll()}).BearerToken

	t.Run("token", f.testToken)
	t.Run("client certificate and proxy", f.testCertificateAndProxy)
	t.Run("namespace limits", f.testNamespaceLimits)
	t.Run("exec provider", f.testExecProvider)
	t.Run("credentials that cannot be used", f.testUnusableCredentials)
	t.Run("kubeconfig contexts", f.testContexts)
	t.Run("one server stopped", f.testStopped)
}

func (f fleet) testToken(t *testing.T) {
	f.register(t, "", kube.Content{"bearerToken": f.token})
	source, edge := f.read(t, setup{})
	assertIsEdge(t, edge, "system:serviceaccount:default:manager")
	hub := source.Cluster(t.Context(), inCluster)
	source.List(t.Context(), hub, whole(configMapKind))
	assertContains(t, string(hub.Get(shopSettings, "v1").JSON()), `"data":{"a":"b"}`)
	if source.Cluster(t.Context(), Destination{Server: f.edge.Config.Host}) != edge || hub.UID == edge.UID {
		t.Error("the clusters are mixed up")
	}
	assertContains(t, source.Cluster(t.Context(), Destination{Name: "other"}).Problem, "other has no cluster Secret")

	apply(t, f.hub, clusterSecret("argocd/twin", "name: edge, server: 'https://twin.invalid'"))
	_, edge = f.read(t, setup{})
	assertWhyNot(t, edge, shopSettings, Unknown, "2 clusters have the name edge")
	must(t, f.hub.Delete(t.Context(), keyIn(secretKind, "argocd", "twin")))
}

func (f fleet) testCertificateAndProxy(t *testing.T) {
	address, connections := tunnel(t, f.edge.Config.Host)
	admin := f.edge.Config
	f.register(t, "", kube.Content{
		"proxyUrl": address, "tlsClientConfig": kube.Content{"caData": admin.CAData, "certData": admin.CertData, "keyData": admin.KeyData},
	})
	_, edge := f.read(t, setup{})
	assertIsEdge(t, edge, "admin")
	if connections.Load() == 0 {
		t.Error("the proxy was not used")
	}
}

func (f fleet) testNamespaceLimits(t *testing.T) {
	confined := account(t, f.edge, testcluster.Account{Name: "confined", NamespaceRules: map[string][]rbacv1.PolicyRule{"shop": readAll()}})
	f.register(t, "namespaces: 'shop, team'", kube.Content{"bearerToken": confined.BearerToken})
	_, edge := f.read(t, setup{})
	assertIsEdge(t, edge, "confined")
	assertWhyNot(t, edge, keyIn(configMapKind, "shop", "gone"), Absent, "")
	assertWhyNot(t, edge, keyIn(configMapKind, "team", "gone"), Unknown, "only in the namespaces shop")
	assertWhyNot(t, edge, keyIn(namespaceKind, "", "shop"), Unknown, "without clusterResources")

	f.register(t, "namespaces: shop, clusterResources: 'true'", kube.Content{"bearerToken": f.token})
	_, edge = f.read(t, setup{})
	assertWhyNot(t, edge, keyIn(namespaceKind, "", "gone"), Absent, "")
	assertWhyNot(t, edge, keyIn(configMapKind, "team", "gone"), Unknown, "only in the namespaces shop")
}

func (f fleet) testExecProvider(t *testing.T) {
	const version = "client.authentication.k8s.io/v1"
	credential := fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, f.token)
	f.register(t, "", kube.Content{"execProviderConfig": kube.Content{
		"command": "printenv", "args": []string{"CREDENTIAL"}, "env": kube.Content{"CREDENTIAL": credential}, "apiVersion": version,
	}})
	_, edge := f.read(t, setup{})
	assertWhyNot(t, edge, shopSettings, Unknown, `runs the command "printenv": add it to allowedExecCommands`)
	_, edge = f.read(t, setup{Options: Options{AllowedExecCommands: []string{"printenv"}}})
	assertIsEdge(t, edge, "cluster Secret argocd/edge")
}

func (f fleet) testUnusableCredentials(t *testing.T) {
	for want, config := range map[string]kube.Content{
		"uses awsAuthConfig":    {"awsAuthConfig": kube.Content{"clusterName": "edge"}},
		"is not valid":          {"bearerToken": []string{"canary"}},
		"credentials":           {"bearerToken": "canary"},
		"unknown authority":     {"bearerToken": "canary", "tlsClientConfig": kube.Content{}},
		"proxyUrl of the clust": {"proxyUrl": "http://a:canary@"},
	} {
		f.register(t, "", config)
		_, edge := f.read(t, setup{})
		if assertWhyNot(t, edge, shopSettings, Unknown, want); strings.Contains(edge.Problem, "canary") {
			t.Errorf("a credential is in %q", edge.Problem)
		}
	}
}

func (f fleet) testContexts(t *testing.T) {
	f.register(t, "", kube.Content{"awsAuthConfig": kube.Content{}})
	reader := account(t, f.edge, testcluster.Account{Name: "auditor", Rules: readAll()})
	mapped := setup{contexts: map[string]*rest.Config{"read-only": reader}, Options: Options{ClusterContexts: map[string]string{
		"edge": "read-only", "https://edge.example.com/": "read-only", "typo": "absent", "home": "default",
	}}}
	withoutSecrets := account(t, f.hub, testcluster.Account{Name: "applications", Rules: []rbacv1.PolicyRule{testcluster.Read(argoGroup, "*")}})
	for _, mapped.config = range []*rest.Config{f.hub.Config, withoutSecrets} {
		source, edge := f.read(t, mapped)
		assertIsEdge(t, edge, "auditor")
		if source.Cluster(t.Context(), Destination{Server: "https://edge.example.com"}) != edge ||
			source.Cluster(t.Context(), Destination{Name: "home"}) != source.Cluster(t.Context(), inCluster) {
			t.Error("one context is two clusters")
		}
		assertContains(t, source.Cluster(t.Context(), Destination{Name: "typo"}).Problem, `no context "absent"`)
	}
}

func (f fleet) testStopped(t *testing.T) {
	f.register(t, "", kube.Content{"bearerToken": f.token})
	source, reached := f.read(t, setup{})
	must(t, f.edge.Stop())
	source.List(t.Context(), reached, whole(secretKind))
	assertWhyNot(t, reached, keyIn(secretKind, "shop", "db"), Unknown, "cannot list secrets")

	source, edge := f.read(t, setup{})
	assertWhyNot(t, edge, shopSettings, Unknown, "cannot read the cluster edge")
	hub := source.Cluster(t.Context(), inCluster)
	source.List(t.Context(), hub, whole(configMapKind))
	assertWhyNot(t, hub, keyIn(configMapKind, "shop", "gone"), Absent, "")
}
