package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/cloud"
)

const (
	workloadIdentityKey = "useAzureWorkloadIdentity"
	principalSecretKey  = "azureServicePrincipalClientSecret"
	googleKey           = "gcpServiceAccountKey"
	// registryUser is the name with which Azure Container Registry takes a refresh token.
	registryUser = "00000000-0000-0000-0000-000000000000"
)

// cloudLogin is one credential's tokens. With a user they are sent as that user's password.
type cloudLogin struct {
	tokens *cloud.Tokens
	user   string
}

func (e *Endpoint) logInToCloud(request *http.Request) error {
	login, err := e.cloudLogin(cloud.AzureDevOps)
	if err != nil {
		return err
	}
	token, err := login.tokens.Token(request.Context())
	if login.user != "" {
		request.SetBasicAuth(login.user, token)
	} else {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return err
}

// cloudLogin takes the kinds of credential in Argo CD's order. The audience counts for Azure alone.
func (e *Endpoint) cloudLogin(audience string) (login cloudLogin, err error) {
	c, r := e.credential, e.resolver
	if c.data[googleKey] == "" && c.flag(workloadIdentityKey) {
		if err := e.mayUseWorkloadIdentity(); err != nil {
			return login, err
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	key := c.id + " " + audience
	if login, ok := r.cloudLogins[key]; ok {
		return login, nil
	}
	// The token service is reached by the credential's proxy, but is not its home.
	transport := roundTripper{endpoint: &Endpoint{URL: &url.URL{}, resolver: r, credential: c}}
	value := func(key string) string { return strings.TrimSpace(c.data[key]) }
	switch {
	case c.data[googleKey] != "":
		if login.tokens, login.user, err = cloud.GoogleServiceAccount(c.data[googleKey], transport); err != nil {
			return login, fmt.Errorf("%s: %w", googleKey, err)
		}
	case c.flag(workloadIdentityKey):
		login.tokens = cloud.Azure{}.Tokens(audience, transport)
	default:
		// Argo CD spells these two in one way for a repository and in another for a template.
		login.tokens = cloud.Azure{
			TenantID:     cmp.Or(value("azureServicePrincipalTenantID"), value("azureServicePrincipalTenantId")),
			ClientID:     cmp.Or(value("azureServicePrincipalClientID"), value("azureServicePrincipalClientId")),
			ClientSecret: value(principalSecretKey), Authority: value("azureActiveDirectoryEndpoint"),
		}.Tokens(audience, transport)
	}
	r.cloudLogins[key] = login
	return login, nil
}

// mayUseWorkloadIdentity keeps whoever can write a repository Secret from choosing where our own token goes.
func (e *Endpoint) mayUseWorkloadIdentity() error {
	address := Normalize(e.URL.String())
	allows := func(prefix string) bool {
		allowed := NewCredential(true, map[string]string{"url": prefix})
		return strings.HasPrefix(address, allowed.url) && allowed.isFor(e.URL)
	}
	switch {
	case !slices.ContainsFunc(e.resolver.config.WorkloadIdentityURLs, allows) || strings.Contains(e.URL.Path, "/.."):
		return errors.New("it uses Azure workload identity: allow its URL in cloudIdentity.repositories")
	case e.PlainHTTP() || e.credential.flag("insecure") || e.credential.data["proxy"] != "":
		return errors.New("the token of a workload identity is sent only over verified TLS, and by no proxy but that of HTTPS_PROXY")
	}
	return nil
}

// RegistryLogin gives the user name and password for a registry. For workload identity it trades our token for one of
// Azure Container Registry's.
func (e *Endpoint) RegistryLogin(ctx context.Context) (username, password string, err error) {
	if !e.credential.flag(workloadIdentityKey) || e.credential.data[googleKey] != "" {
		return e.credential.data["username"], e.credential.data["password"], nil
	}
	login, err := e.cloudLogin(cmp.Or(os.Getenv("AZURE_ARM_TOKEN_RESOURCE"), cloud.AzureManagement))
	if err != nil {
		return "", "", err
	}
	token, err := login.tokens.Token(ctx)
	if err != nil {
		return "", "", err
	}
	form := url.Values{"grant_type": {"access_token"}, "service": {e.URL.Host}, "access_token": {token}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+e.URL.Host+"/oauth2/exchange", strings.NewReader(form.Encode()))
	if err != nil {
		return "", "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// With no client around it, the transport follows no redirect.
	response, err := roundTripper{endpoint: e}.RoundTrip(request)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", "", e.StatusError(response.StatusCode, response.Header)
	}
	var reply struct {
		RefreshToken string `json:"refresh_token"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply)
	return registryUser, reply.RefreshToken, err
}
