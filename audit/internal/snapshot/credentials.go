package snapshot

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ErrNoCluster is the error where there is no kubeconfig context, and no pod.
var ErrNoCluster = errors.New("no cluster to read: give --kubeconfig and --context, set KUBECONFIG, or give --snapshot")

// credentials reach one cluster.
type credentials struct {
	config *rest.Config
	// origin says where they are from, for where they do not tell whose they are.
	origin string
	// context and namespace are set for those of a kubeconfig.
	context, namespace string
}

// fromKubeconfig loads a context as kubectl does, or the pod's service account where there is no kubeconfig.
func fromKubeconfig(path, context string) (credentials, error) {
	if context == ownContext {
		context = ""
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = path, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	file, err := loader.RawConfig()
	if err != nil {
		return credentials{}, fmt.Errorf("cannot read the kubeconfig: %s", describe(err))
	}
	// The library would fall back to the pod's own cluster, which is not the one that was asked for.
	if context != "" && file.Contexts[context] == nil {
		return credentials{}, fmt.Errorf("the kubeconfig has no context %q; it has: %s", context,
			cmp.Or(strings.Join(slices.Sorted(maps.Keys(file.Contexts)), ", "), "none"))
	}
	c := credentials{context: cmp.Or(context, file.CurrentContext)}
	if chosen := file.Contexts[c.context]; chosen != nil {
		c.origin = "kubeconfig user " + chosen.AuthInfo
		loader = clientcmd.NewNonInteractiveClientConfig(file, c.context, &clientcmd.ConfigOverrides{}, rules)
	}
	switch c.config, err = loader.ClientConfig(); {
	case clientcmd.IsEmptyConfig(err):
		return credentials{}, ErrNoCluster
	case err != nil:
		return credentials{}, fmt.Errorf("cannot use the kubeconfig: %s", describe(err))
	}
	c.namespace, _, _ = loader.Namespace() // It is only a guess at Argo CD's.
	c.useBuiltInLogin()
	return c, nil
}

func inPod(server *url.URL) bool { return server.Hostname() == os.Getenv("KUBERNETES_SERVICE_HOST") }

// clusterConfig is the "config" of a cluster Secret.
type clusterConfig struct {
	Username    string `json:"username"`
	Password    string `json:"password"`
	BearerToken string `json:"bearerToken"`
	TLS         struct {
		Insecure   bool   `json:"insecure"`
		ServerName string `json:"serverName"`
		CertData   []byte `json:"certData"`
		KeyData    []byte `json:"keyData"`
		CAData     []byte `json:"caData"`
	} `json:"tlsClientConfig"`
	AWS                *awsAuthConfig `json:"awsAuthConfig"`
	Exec               *execProvider  `json:"execProviderConfig"`
	ProxyURL           string         `json:"proxyUrl"`
	DisableCompression bool           `json:"disableCompression"`
}

type execProvider struct {
	Command    string            `json:"command"`
	Args       []string          `json:"args"`
	Env        map[string]string `json:"env"`
	APIVersion string            `json:"apiVersion"`
	// With ProvideClusterInfo the command is told the server, its authority and Config.
	ProvideClusterInfo bool            `json:"provideClusterInfo"`
	Config             json.RawMessage `json:"config"`
}

const mapItInstead = "map the cluster to a kubeconfig context in clusterContexts"

func fromSecret(secret *argoSecret, options Options) (credentials, error) {
	origin := "cluster Secret " + secret.key.Namespace + "/" + secret.key.Name
	var given clusterConfig
	if json.Unmarshal([]byte(cmp.Or(secret.data["config"], "{}")), &given) != nil {
		return credentials{}, fmt.Errorf("the config of the %s is not valid", origin) // The parser's error would quote it.
	}
	config := &rest.Config{
		Host: normalServer(secret.data["server"]), DisableCompression: given.DisableCompression,
		TLSClientConfig: rest.TLSClientConfig{
			Insecure: given.TLS.Insecure, ServerName: given.TLS.ServerName,
			CertData: given.TLS.CertData, KeyData: given.TLS.KeyData, CAData: given.TLS.CAData,
		},
	}
	login, isCloud := given.cloudLogin()
	allowed, isAllowed := options.cloudCluster(config.Host)
	allowIt := "allow " + config.Host + " in cloudIdentity.clusters"
	switch {
	case isCloud && isAllowed:
		if err := allowed.logIn(config, &login, given.ProxyURL); err != nil {
			return credentials{}, fmt.Errorf("the %s %w", origin, err)
		}
		return credentials{config: config, origin: cloudOrigin(login)}, nil
	case given.AWS != nil:
		return credentials{}, fmt.Errorf("the %s uses awsAuthConfig: to log in as our own AWS identity, %s; or %s", origin, allowIt, mapItInstead)
	case given.Exec == nil:
		config.Username, config.Password, config.BearerToken = given.Username, given.Password, given.BearerToken
	case slices.Contains(options.AllowedExecCommands, given.Exec.Command):
		config.ExecProvider = given.Exec.config()
	case isCloud:
		return credentials{}, fmt.Errorf("the %s runs the command %q: to log in as our own cloud identity, %s; or %s", origin, given.Exec.Command, allowIt, mapItInstead)
	default:
		return credentials{}, fmt.Errorf("the %s runs the command %q: add it to allowedExecCommands, or %s", origin, given.Exec.Command, mapItInstead)
	}
	if given.ProxyURL != "" {
		proxy, err := url.Parse(given.ProxyURL)
		if err != nil || proxy.Host == "" {
			return credentials{}, fmt.Errorf("the proxyUrl of the %s is not valid", origin)
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	return credentials{config: config, origin: origin}, nil
}

func (e *execProvider) config() *clientcmdapi.ExecConfig {
	config := &clientcmdapi.ExecConfig{
		Command: e.Command, Args: e.Args, APIVersion: e.APIVersion, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		ProvideClusterInfo: e.ProvideClusterInfo,
	}
	if len(e.Config) > 0 {
		config.Config = &runtime.Unknown{Raw: e.Config, ContentType: runtime.ContentTypeJSON}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		config.Env = append(config.Env, clientcmdapi.ExecEnvVar{Name: name, Value: e.Env[name]})
	}
	return config
}

// identity reads the user's name out of the credentials, because asking the server would take a POST.
func (c credentials) identity() string {
	token, certificate := c.config.BearerToken, c.config.CertData
	if token == "" && c.config.BearerTokenFile != "" {
		text, _ := os.ReadFile(c.config.BearerTokenFile) // The transport reports a file that cannot be read.
		token = string(text)
	}
	if len(certificate) == 0 && c.config.CertFile != "" {
		certificate, _ = os.ReadFile(c.config.CertFile)
	}
	return cmp.Or(c.config.Impersonate.UserName, commonName(certificate), subjectOf(token), c.config.Username, c.origin)
}

func commonName(certificate []byte) string {
	block, _ := pem.Decode(certificate)
	if block == nil {
		return ""
	}
	parsed, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return ""
	}
	return parsed.Subject.CommonName
}

func subjectOf(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	var claims struct {
		Subject string `json:"sub"`
	}
	if decoded, err := base64.RawURLEncoding.DecodeString(payload); err != nil || json.Unmarshal(decoded, &claims) != nil {
		return ""
	}
	return claims.Subject
}
