package testargocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/golang-jwt/jwt/v5"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testprogram"
)

const signingKey = "a key for tests, which protects nothing"

var (
	versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)
	bySetup        = testcluster.ApplyOptions{Manager: "testargocd", ServerSide: true, Namespace: Namespace}
)

const accountManifests = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: argocd, name: %[1]s}]
`

const secretManifests = `apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: %q, accounts.auditor.tokens: '[{"id": "audit", "iat": 1}]'}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-rbac-cm, labels: {app.kubernetes.io/part-of: argocd}}
data: {policy.csv: "g, auditor, role:readonly"}
`

// install makes, or updates, the objects of the installation.
func (a *ArgoCD) install() {
	a.t.Helper()
	a.Version = versionPattern.FindString(testprogram.Output(a.t, exec.Command(a.program("argocd"), "version", "--client", "--short")))
	definitions := []string{"application", "appproject"}
	if a.options.ApplicationSets {
		definitions = append(definitions, "applicationset")
	}
	for _, name := range definitions {
		definition, err := os.ReadFile(filepath.Join(a.assets, "crds", name+"-crd.yaml"))
		a.must(err)
		a.must(a.Cluster.Apply(a.ctx, string(definition), bySetup))
	}
	settings := map[string]string{}
	if a.options.Server {
		settings["accounts.auditor"], settings["admin.enabled"] = "apiKey", "false"
		claims := jwt.RegisteredClaims{Issuer: "argocd", Subject: "auditor:apiKey", ID: "audit", IssuedAt: jwt.NewNumericDate(time.Now())}
		var err error
		a.Token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(signingKey))
		a.must(err)
	}
	maps.Copy(settings, a.options.Settings)
	a.must(a.Cluster.InstallArgoCD(a.ctx, testcluster.ArgoCD{ImageTag: "v" + a.Version, Settings: settings, Parameters: a.options.Parameters}))
	a.must(a.Cluster.Apply(a.ctx, fmt.Sprintf(secretManifests, signingKey), bySetup))
}

// kubeconfigFor gives a part the service account that it has in a real installation, so that an audit log names it.
func (a *ArgoCD) kubeconfigFor(part string) string {
	a.t.Helper()
	a.must(a.Cluster.Apply(a.ctx, fmt.Sprintf(accountManifests, part), bySetup))
	everything := rbacv1.PolicyRule{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}}
	a.must(a.Cluster.AwaitPermission(a.ctx, "system:serviceaccount:"+Namespace+":"+part, "", everything))
	config, err := a.Cluster.AccountConfig(a.ctx, Namespace, part)
	a.must(err)
	path := filepath.Join(a.dir, part+".kubeconfig")
	a.must(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{part: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{part: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{part: {Cluster: part, AuthInfo: part, Namespace: Namespace}},
		CurrentContext: part,
	}, path))
	return path
}

// Configure replaces the data of argocd-cm. It starts Argo CD again, so that the next step surely meets the new settings.
func (a *ArgoCD) Configure(settings map[string]string) {
	a.t.Helper()
	a.options.Settings = settings
	a.Upgrade(a.assets)
}

// Upgrade replaces Argo CD by the one in another folder like ARGOCD_ASSETS, with empty caches.
func (a *ArgoCD) Upgrade(assets string) {
	a.t.Helper()
	for _, stop := range a.stops {
		stop()
	}
	a.stops, a.assets = nil, assets
	a.install()
	a.startParts()
}

func (a *ArgoCD) encode(value any) string {
	a.t.Helper()
	encoded, err := json.Marshal(value)
	a.must(err)
	return string(encoded)
}
