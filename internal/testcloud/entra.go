package testcloud

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// The tenant, and its two applications: the pod's, which is federated, and one that has a secret.
const (
	Tenant       = "7f0c5a52-0000-4000-8000-000000000001"
	PodClient    = "7f0c5a52-0000-4000-8000-000000000002"
	SecretClient = "7f0c5a52-0000-4000-8000-000000000003"
	ClientSecret = "made-up~client+secret"
)

// Entra is Microsoft Entra ID's token endpoint.
type Entra struct {
	issuer
	// URL is the authority, and TokenURL the tenant's endpoint.
	URL, TokenURL string

	transport http.RoundTripper
}

// StartEntra changes nothing in the process, and so suits a parallel test. Its certificate is that of httptest.
func StartEntra(t testing.TB) *Entra {
	t.Helper()
	e, routes := &Entra{}, http.NewServeMux()
	routes.HandleFunc("GET /"+Tenant+"/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, map[string]any{
			"issuer": e.URL + "/" + Tenant + "/v2.0", "token_endpoint": e.TokenURL, "authorization_endpoint": e.URL + "/" + Tenant + "/oauth2/v2.0/authorize",
		})
	})
	routes.HandleFunc("POST /"+Tenant+"/oauth2/v2.0/token", e.ServeToken)
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	e.URL, e.TokenURL, e.transport = server.URL, server.URL+"/"+Tenant+"/oauth2/v2.0/token", server.Client().Transport
	return e
}

// NewEntra gives the process the variables of a pod with workload identity. Until the test ends, Go's default transport
// trusts the server: the system's roots are read only once in a process.
func NewEntra(t testing.TB) *Entra {
	t.Helper()
	e, original := StartEntra(t), http.DefaultTransport
	http.DefaultTransport = e.transport
	t.Cleanup(func() { http.DefaultTransport = original })
	t.Setenv("AZURE_AUTHORITY_HOST", e.URL)
	t.Setenv("AZURE_REGIONAL_AUTHORITY_NAME", "")
	t.Setenv("AZURE_TENANT_ID", Tenant)
	t.Setenv("AZURE_CLIENT_ID", PodClient)
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", writeFile(t, podToken))
	return e
}

// ServeToken answers a request of the client credentials grant.
func (e *Entra) ServeToken(w http.ResponseWriter, r *http.Request) {
	client := r.FormValue("client_id")
	federated := client == PodClient && r.FormValue("client_assertion") == podToken &&
		r.FormValue("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	hasSecret := client == SecretClient && r.FormValue("client_secret") == ClientSecret
	if r.FormValue("grant_type") == "client_credentials" && (federated || hasSecret) {
		e.issue(w, client, r.FormValue("scope"))
		return
	}
	// The real one does not repeat the secret. This one does, to show that we would not.
	answer(w, http.StatusUnauthorized, map[string]any{
		"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret provided. " + r.FormValue("client_secret"),
	})
}
