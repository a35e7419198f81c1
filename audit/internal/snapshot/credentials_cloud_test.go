package snapshot

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcloud"
)

// managed is a cluster that answers with the name of whoever asks.
type managed struct {
	*httptest.Server
	ca []byte
}

func newManaged(t *testing.T, whose func(token string) string) managed {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, whose(testcloud.Bearer(r))) }))
	t.Cleanup(server.Close)
	return managed{server, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}
}

func newEKS(t *testing.T) managed {
	t.Helper()
	aws := testcloud.NewAWS(t)
	return newManaged(t, func(token string) string { role, _ := aws.Role(token, "prod"); return role })
}

func (m managed) bySecret(t *testing.T, config kube.Content, options Options) (credentials, error) {
	t.Helper()
	if config["tlsClientConfig"] == nil {
		config["tlsClientConfig"] = kube.Content{"caData": m.ca}
	}
	encoded, err := json.Marshal(config)
	must(t, err)
	return fromSecret(&argoSecret{data: map[string]string{"name": "prod", "server": m.URL, "config": string(encoded)}}, options)
}

func (m managed) byContext(t *testing.T, exec string) (credentials, error) {
	t.Helper()
	ca, _ := json.Marshal(m.ca)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `
clusters: [{name: prod, cluster: {server: %q, certificate-authority-data: %s}}]
contexts: [{name: prod, context: {cluster: prod, user: prod}}]
users: [{name: prod, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, %s}}}]
`, m.URL, ca, exec), 0o600))
	return fromKubeconfig(path, "prod")
}

func (m managed) allowed() Options {
	return Options{CloudClusters: []CloudCluster{{Server: m.URL + "/"}}}
}

func whoAmI(t *testing.T) func(credentials, error) string {
	return func(c credentials, err error) string {
		t.Helper()
		must(t, err)
		client, err := newClient(c.config, quick, slog.New(slog.DiscardHandler))
		must(t, err)
		var name strings.Builder
		must(t, client.get(t.Context(), "/", nil, "*/*", func(body io.Reader) error { _, err := io.Copy(&name, body); return err }))
		return name.String()
	}
}

func k8sAuth(env kube.Content, args ...string) kube.Content {
	return kube.Content{"execProviderConfig": kube.Content{"command": "argocd-k8s-auth", "args": args, "env": env}}
}

func TestEKSWithNoProgram(t *testing.T) {
	t.Setenv("PATH", "")
	eks, ask := newEKS(t), whoAmI(t)
	assertContains(t, ask(eks.bySecret(t, kube.Content{"awsAuthConfig": kube.Content{"clusterName": "prod"}}, eks.allowed())), testcloud.PodRole)
	assertContains(t, ask(eks.bySecret(t, k8sAuth(nil, "aws", "--cluster-name", "prod", "--role-arn", testcloud.ReaderRole), eks.allowed())), testcloud.ReaderRole)
	assertContains(t, ask(eks.byContext(t, "command: aws, args: [--region, eu-west-1, eks, get-token, --cluster-name, prod]")), testcloud.PodRole)

	argoCDsRole := kube.Content{"awsAuthConfig": kube.Content{"clusterName": "prod", "roleARN": "arn:aws:iam::444455556666:role/admin"}}
	ourRole := Options{CloudClusters: []CloudCluster{{Server: eks.URL, RoleARN: testcloud.ReaderRole}}}
	assertContains(t, ask(eks.bySecret(t, argoCDsRole, ourRole)), testcloud.ReaderRole)
}

func TestGKEWithNoProgram(t *testing.T) {
	t.Setenv("PATH", "")
	google, ask := testcloud.NewGoogle(t), whoAmI(t)
	gke := newManaged(t, func(token string) string { return google.Subject(token, "userinfo.email") })
	assertContains(t, ask(gke.bySecret(t, k8sAuth(nil, "gcp"), gke.allowed())), testcloud.GoogleAccount)
	assertContains(t, ask(gke.byContext(t, "command: gke-gcloud-auth-plugin")), testcloud.GoogleAccount)
}

func TestAKSWithNoProgram(t *testing.T) {
	t.Setenv("PATH", "")
	const audience = "6dae42f8-4368-4678-94ff-3960e28e3630"
	entra, ask := testcloud.NewEntra(t), whoAmI(t)
	aks := newManaged(t, func(token string) string { return entra.Subject(token, audience) })
	elsewhere := newManaged(t, func(string) string { t.Error("the Secret chose the token service"); return "" })
	argoCDsOwn := kube.Content{
		"AAD_LOGIN_METHOD": "workloadidentity", "AZURE_CLIENT_ID": "argocd", "AZURE_TENANT_ID": "other",
		"AZURE_AUTHORITY_HOST": elsewhere.URL, "AZURE_FEDERATED_TOKEN_FILE": filepath.Join(t.TempDir(), "absent"),
	}
	assertContains(t, ask(aks.bySecret(t, k8sAuth(argoCDsOwn, "azure"), aks.allowed())), testcloud.PodClient)
	assertContains(t, ask(aks.byContext(t, "command: kubelogin, args: [get-token, --login, azurecli, --server-id, "+audience+"]")), testcloud.PodClient)
}

func TestASecretCannotChooseWhereOurTokenGoes(t *testing.T) {
	eks := newEKS(t)
	byName := Options{CloudClusters: []CloudCluster{{Server: "prod"}, {Server: eks.URL[:len(eks.URL)-1]}}}
	for want, test := range map[string]struct {
		extra   kube.Content
		options Options
	}{
		"allow " + eks.URL + " in cloudIdentity.clusters": {kube.Content{}, Options{}},
		"uses awsAuthConfig":                              {kube.Content{}, byName},
		"does not verify":                                 {kube.Content{"tlsClientConfig": kube.Content{"insecure": true}}, eks.allowed()},
		"names a proxy":                                   {kube.Content{"proxyUrl": eks.URL}, eks.allowed()},
	} {
		test.extra["awsAuthConfig"] = kube.Content{"clusterName": "prod"}
		_, err := eks.bySecret(t, test.extra, test.options)
		assertContains(t, fmt.Sprint(err), want)
	}
	proxy, connections := tunnel(t, eks.URL)
	proxied := kube.Content{"awsAuthConfig": kube.Content{"clusterName": "prod"}, "proxyUrl": "http://proxy.invalid"}
	assertContains(t, whoAmI(t)(eks.bySecret(t, proxied, Options{CloudClusters: []CloudCluster{{Server: eks.URL, ProxyURL: proxy}}})), testcloud.PodRole)
	if connections.Load() == 0 {
		t.Error("our own proxy was not used")
	}
}

func TestAnExecProviderIsToldOfItsCluster(t *testing.T) {
	const script = `printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' ` +
		`"$(printf %s "$KUBERNETES_EXEC_INFO" | tr -d '"\n')"`
	cluster := newManaged(t, func(token string) string { return token })
	told := whoAmI(t)(cluster.bySecret(t, kube.Content{"execProviderConfig": kube.Content{
		"command": "sh", "args": []string{"-c", script}, "apiVersion": "client.authentication.k8s.io/v1",
		"provideClusterInfo": true, "config": kube.Content{"clusterName": "prod"},
	}}, Options{AllowedExecCommands: []string{"sh"}}))
	assertContains(t, told, "server:"+cluster.URL)
	assertContains(t, told, "config:{clusterName:prod}")
}
