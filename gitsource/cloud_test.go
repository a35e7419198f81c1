package gitsource_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testcloud"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const azureDevOpsScope = "499b84ac-1321-427f-aa17-267ca6975798/.default"

func require(accepts func(*http.Request) bool) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !accepts(r) {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// overTLS serves a handler, and gives options that trust it and every other server of httptest.
func overTLS(t *testing.T, handler http.Handler) (string, gitsource.Options) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return server.URL, gitsource.Options{TLSCertificates: map[string]string{"127.0.0.1": encodePEM("CERTIFICATE", server.Certificate().Raw)}}
}

func TestGoogleServiceAccount(t *testing.T) {
	google := testcloud.NewGoogle(t)
	_, repository := served(t, require(func(r *http.Request) bool {
		user, token, _ := r.BasicAuth()
		return user == testcloud.GoogleAccount && google.Subject(token, "auth/cloud-platform") == user
	}))
	with := func(key string) gitsource.Options {
		return gitsource.Options{Credentials: credentials{{Data: map[string]string{"url": repository.URL, "gcpServiceAccountKey": key}}}}
	}
	reach(t, repository.URL, with(google.Key), "")
	equal(t, "tokens", google.Issued(), 1)
	reach(t, repository.URL, with(strings.Replace(google.Key, "driftaudit@", "other@", 1)), "invalid_grant")
	reach(t, repository.URL, with(canary), "gcpServiceAccountKey: it is not a Google service account's key")
}

// azureRepos serves a repository to one application of Entra ID.
func azureRepos(t *testing.T, entra *testcloud.Entra, client string) (string, gitsource.Options) {
	plain, _ := served(t)
	guard := require(func(r *http.Request) bool { return entra.Subject(testcloud.Bearer(r), azureDevOpsScope) == client })
	address, options := overTLS(t, guard(testgit.Handler(t, plain.Root)))
	return address + "/team/fleet.git", options
}

func TestAzureServicePrincipal(t *testing.T) {
	entra := testcloud.NewEntra(t)
	address, options := azureRepos(t, entra, testcloud.SecretClient)
	principal := func(id, secret string) gitsource.Credential {
		return gitsource.Credential{Template: true, Data: map[string]string{
			"url": address, "azureServicePrincipalTenant" + id: testcloud.Tenant, "azureServicePrincipalClient" + id: testcloud.SecretClient,
			"azureServicePrincipalClientSecret": secret, "azureActiveDirectoryEndpoint": entra.URL,
		}}
	}
	options.Credentials = credentials{principal("Id", testcloud.ClientSecret)}
	reach(t, address, options, "")
	options.Credentials = credentials{principal("ID", canary)}
	reach(t, address, options, "AADSTS7000215")

	elsewhere, _ := overTLS(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a Secret with no login moved the token service") }))
	options.Credentials = credentials{principal("ID", testcloud.ClientSecret), {Data: map[string]string{"url": address, "azureActiveDirectoryEndpoint": elsewhere}}}
	reach(t, address, options, "")
}

func TestAzureWorkloadIdentityGoesOnlyWhereItIsAllowed(t *testing.T) {
	entra := testcloud.NewEntra(t)
	address, options := azureRepos(t, entra, testcloud.PodClient)
	const notAllowed, notVerified = "allow its URL in cloudIdentity.repositories", "only over verified TLS"
	home := strings.TrimSuffix(address, "fleet.git")
	try := func(allowed, key, value, fails string) {
		t.Helper()
		options.WorkloadIdentityURLs = strings.Fields(allowed)
		options.Credentials = credentials{{Data: map[string]string{"url": address, "useAzureWorkloadIdentity": "true", key: value}}}
		reach(t, address, options, fails)
	}
	try("", "type", "git", notAllowed)
	try(home+"other", "type", "git", notAllowed)
	try("https://127.0.0", "type", "git", notAllowed)
	try(home, "insecure", "true", notVerified)
	try(home, "proxy", serve(t, http.NotFoundHandler()), notVerified)
	equal(t, "tokens", entra.Issued(), 0)
	try(home, "type", "git", "")
}

func TestAzureContainerRegistry(t *testing.T) {
	entra, store, routes := testcloud.NewEntra(t), newRegistry(t), http.NewServeMux()
	store.pushChart("1.0.0")
	routes.HandleFunc("POST /oauth2/exchange", func(w http.ResponseWriter, r *http.Request) {
		client := entra.Subject(r.FormValue("access_token"), "https://management.core.windows.net/.default")
		if client != testcloud.PodClient || r.FormValue("grant_type") != "access_token" || r.FormValue("service") != r.Host {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"refresh_token": %q}`, canary)
	})
	routes.Handle("/oauth2/token", testgit.RequirePassword("00000000-0000-0000-0000-000000000000", canary)(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"access_token": "granted"}`) })))
	routes.HandleFunc("/v2/", func(w http.ResponseWriter, r *http.Request) {
		if testcloud.Bearer(r) != "granted" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+r.Host+`/oauth2/token",service="`+r.Host+`"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: store.open}).ServeHTTP(w, r)
	})
	address, options := overTLS(t, routes)
	host := strings.TrimPrefix(address, "https://")
	options.Credentials = credentials{{Data: map[string]string{"url": host + "/charts", "enableOCI": "true", "useAzureWorkloadIdentity": "true"}}}
	source := "{repoURL: '" + host + "/charts', chart: web, targetRevision: 1.0.0}"
	scenario{source: source, fails: "cloudIdentity.repositories", unavailable: true}.check(t, open(t, options))
	options.WorkloadIdentityURLs = []string{host}
	scenario{source: source, fields: version("1.0.0")}.check(t, open(t, options))
}

func TestBearerTokenWinsOverPassword(t *testing.T) {
	t.Parallel()
	_, repository := served(t, requireHeader("Authorization", "Bearer "+canary))
	reach(t, repository.URL, gitsource.Options{Credentials: credentials{login(repository.URL, "stale", "bearerToken", canary)}}, "")
}

func TestADependencyTakesTheCredentialOfAPathBelowItsRegistry(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	r.pushChart("1.0.0")
	f := newFixture(t, files{"Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, repository: 'oci://" + r.host + "/charts'}]}"})
	options := f.options()
	options.Credentials = credentials{login("oci://"+r.host+"/charts/web", canary, "type", "oci", "insecureOCIForceHttp", "true")}
	scenario{source: "path: .", fields: version("1.0.0")}.check(t, open(t, options))
}
