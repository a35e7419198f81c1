package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/driftaudit/driftaudit/internal/cloud"
)

// CloudCluster is a server to which our own cloud identity may log in.
type CloudCluster struct {
	Server string
	// RoleARN and ProxyURL replace those of the cluster's Secret.
	RoleARN, ProxyURL string
}

type awsAuthConfig struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN"`
	Profile     string `json:"profile"`
}

// cloudLogin reports whether the Secret logs in to a cloud. Who logs in is left to our pod: the Secret names Argo CD.
func (c *clusterConfig) cloudLogin() (cloud.Login, bool) {
	switch {
	case c.AWS != nil:
		return cloud.Login{Provider: cloud.EKS, ClusterName: c.AWS.ClusterName, RoleARN: c.AWS.RoleARN, Profile: c.AWS.Profile}, true
	case c.Exec != nil:
		login, ok := cloud.LoginOf(c.Exec.Command, c.Exec.Args, c.Exec.Env)
		login.TenantID, login.ClientID, login.Region = "", "", ""
		return login, ok
	}
	return cloud.Login{}, false
}

// cloudCluster goes by the server, since whoever writes a Secret chooses its name.
func (o Options) cloudCluster(server string) (CloudCluster, bool) {
	for _, cluster := range o.CloudClusters {
		if strings.EqualFold(normalServer(cluster.Server), server) {
			return cluster, true
		}
	}
	return CloudCluster{}, false
}

// logIn refuses what would let a Secret lead our token elsewhere than to the allowed server.
func (c CloudCluster) logIn(config *rest.Config, login *cloud.Login, secretsProxy string) error {
	if config.Insecure || !strings.HasPrefix(strings.ToLower(config.Host), "https://") {
		return errors.New("does not verify the server's certificate, so our cloud identity's token is not sent there")
	}
	if secretsProxy != "" && c.ProxyURL == "" {
		return errors.New("names a proxy: give it as this cluster's proxyUrl in cloudIdentity.clusters")
	}
	if c.ProxyURL != "" {
		proxy, err := url.Parse(c.ProxyURL)
		if err != nil {
			return errors.New("has a proxyUrl in cloudIdentity.clusters that is not valid")
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	if c.RoleARN != "" {
		login.RoleARN, login.Profile = c.RoleARN, ""
	}
	config.Wrap(login.Tokens().Transport)
	return nil
}

// useBuiltInLogin does the work of a cloud's exec provider that is not installed. One that is may know more ways.
func (c *credentials) useBuiltInLogin() {
	provider := c.config.ExecProvider
	if provider == nil || !rest.IsConfigTransportTLS(*c.config) {
		return
	}
	env := map[string]string{}
	for _, variable := range provider.Env {
		env[variable.Name] = variable.Value
	}
	login, isCloud := cloud.LoginOf(provider.Command, provider.Args, env)
	if _, err := exec.LookPath(provider.Command); isCloud && err != nil {
		c.config.ExecProvider, c.origin = nil, cloudOrigin(login)
		c.config.Wrap(login.Tokens().Transport)
	}
}

func cloudOrigin(login cloud.Login) string {
	return cmp.Or(login.RoleARN, fmt.Sprintf("our own %s identity", login.Provider))
}
