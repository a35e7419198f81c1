package gitsource_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

type credentials = []gitsource.Credential

// served makes a repository whose one object is called "app".
func served(t *testing.T, wrap ...func(http.Handler) http.Handler) (*testgit.Server, *testgit.Repository) {
	server := testgit.NewServer(t, wrap...)
	repository := server.NewRepository("team/fleet.git")
	commitNamed(repository, "main", "app")
	return server, repository
}

// reach renders a served repository, and wants either its object or an ErrUnavailable with the given words.
func reach(t *testing.T, url string, options gitsource.Options, fails string) {
	t.Helper()
	scenario{source: sourceAt(url, "main"), names: "app", fails: fails, unavailable: true}.check(t, open(t, options))
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	server, repository := served(t, testgit.RequirePassword("reader", canary))
	url, wrong := repository.URL, canary+"-wrong"
	const refused, wanted = "refused the credentials (HTTP 401", "wants credentials"
	for name, c := range map[string]struct {
		credentials credentials
		fails       string
	}{
		"the repository's":            {credentials: credentials{login(url, canary)}},
		"spelled otherwise":           {credentials: credentials{login(" "+strings.ToUpper(strings.TrimSuffix(url, ".git")), canary)}},
		"the longest template":        {credentials: credentials{template(login(server.URL, wrong)), template(login(server.URL+"/te", canary))}},
		"before a template":           {credentials: credentials{template(login(url, wrong)), login(url, canary)}},
		"a template, if it has none":  {credentials: credentials{{Data: map[string]string{"url": url}}, template(login(server.URL, canary))}},
		"the project's own":           {credentials: credentials{login(url, wrong), login(url, canary, "project", "retail")}},
		"the first of equals":         {credentials: credentials{login(url, canary), login(url, wrong)}},
		"a wrong one":                 {credentials{login(url, wrong)}, refused},
		"none":                        {nil, wanted},
		"another project's":           {credentials{login(url, canary, "project", "bank")}, wanted},
		"another repository's":        {credentials{login(server.URL+"/team", canary)}, wanted},
		"a prefix of the host's name": {credentials{template(login("http://127.0.0", canary))}, wanted},
		"a prefix of the port":        {credentials{template(login(server.URL[:len(server.URL)-1], canary))}, wanted},
	} {
		t.Run(name, func(t *testing.T) { reach(t, url, gitsource.Options{Credentials: c.credentials}, c.fails) })
	}
	t.Run("in the URL", func(t *testing.T) {
		reach(t, strings.Replace(url, "//", "//reader:"+canary+"@", 1), gitsource.Options{}, "")
		reach(t, strings.Replace(url, "//", "//reader:"+wrong+"@", 1), gitsource.Options{}, url+": the server "+refused)
		reach(t, strings.Replace(url, "//", "//"+canary+"@", 1), gitsource.Options{}, url+": the server "+refused)
	})
}

func TestCredentialStaysWithItsHost(t *testing.T) {
	t.Parallel()
	var seen traffic
	other, repository := served(t, seen.record)
	const anonymous = "refs refs git-upload-pack"

	redirecting := serve(t, testgit.RequirePassword("reader", canary)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusMovedPermanently)
	})))
	reach(t, redirecting+"/team/fleet.git", gitsource.Options{Credentials: credentials{template(login(redirecting, canary))}}, "")
	equal(t, "after a redirect", seen.take(), anonymous)

	options := gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: origin, Target: other.URL}}, Credentials: credentials{login(fleetURL, canary)}}
	reach(t, fleetURL, options, "")
	equal(t, "after the map", seen.take(), anonymous)

	options.Credentials = append(options.Credentials, login(repository.URL, "the mirror's"))
	reach(t, fleetURL, options, "")
	equal(t, "with the mirror's own", seen.take(), "refs+login refs+login git-upload-pack+login")

	home, parent := served(t, testgit.RequirePassword("reader", canary))
	parent.Commit("Use a base", files{"app/a.yaml": testgit.Deleted, "app/kustomization.yaml": "resources: ['" + repository.URL + "//base']"})
	repository.Commit("Add a base", files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap("app")})
	reach(t, parent.URL, gitsource.Options{Credentials: credentials{template(login(home.URL, canary))}}, "")
	equal(t, "for a remote base", seen.take(), anonymous)
}

func encodePEM(kind string, data []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
}

func TestPrivateAuthorityAndClientCertificate(t *testing.T) {
	t.Parallel()
	plain, _ := served(t)
	handler := testgit.Handler(t, plain.Root)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.TLS.PeerCertificates) == 0 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	server.TLS, server.EnableHTTP2 = &tls.Config{ClientAuth: tls.RequestClientCert}, true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certificate, url := encodePEM("CERTIFICATE", server.Certificate().Raw), server.URL+"/team/fleet.git"
	trusted := map[string]string{"127.0.0.1": certificate}
	identity := func(more ...string) credentials {
		return credentials{login(url, "", append([]string{"tlsClientCertData", certificate, "tlsClientCertKey", encodePEM("PRIVATE KEY", key)}, more...)...)}
	}

	reach(t, url, gitsource.Options{Credentials: identity(), TLSCertificates: trusted}, "")
	reach(t, url, gitsource.Options{Credentials: identity("insecure", "true")}, "")
	reach(t, url, gitsource.Options{Credentials: identity(), TLSCertificates: map[string]string{"example.com": certificate}}, "unknown authority")
	reach(t, url, gitsource.Options{TLSCertificates: trusted}, "wants credentials")
	reach(t, url, gitsource.Options{Credentials: identity("tlsClientCertKey", canary), TLSCertificates: trusted}, "not a PEM certificate and its key")
}

// requireHeader refuses requests without a header.
func requireHeader(name, value string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(name) != value {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func TestBearerToken(t *testing.T) {
	t.Parallel()
	_, repository := served(t, requireHeader("Authorization", "Bearer "+canary))
	reach(t, repository.URL, gitsource.Options{Credentials: credentials{login(repository.URL, "", "bearerToken", canary)}}, "")
}

func TestProxy(t *testing.T) {
	t.Parallel()
	// The server is its own proxy, so the repository's host is never looked up.
	proxy, _ := served(t, requireHeader("Proxy-Authorization", "Basic dXNlcjpwYXNz"))
	const url = "http://git.invalid/team/fleet.git"
	reach(t, url, gitsource.Options{Credentials: credentials{login(url, "", "proxy", strings.Replace(proxy.URL, "//", "//user:pass@", 1))}}, "")
}

func TestGitHubApp(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	var seen traffic
	api := serve(t, seen.record(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := jwt.Parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), func(*jwt.Token) (any, error) { return key.Public(), nil },
			jwt.WithIssuer("12"), jwt.WithExpirationRequired())
		switch route := r.Method + " " + r.URL.Path; {
		case err != nil:
			w.WriteHeader(http.StatusUnauthorized)
		case route == "GET /api/v3/repos/team/fleet/installation":
			fmt.Fprint(w, `{"id": 34}`)
		case route == "POST /api/v3/app/installations/34/access_tokens":
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"token": %q}`, canary)
		default:
			http.NotFound(w, r)
		}
	})))
	_, repository := served(t, testgit.RequirePassword("x-access-token", canary))
	app := func(id, installation string) gitsource.Options {
		return gitsource.Options{Credentials: credentials{{Data: map[string]string{
			"url": repository.URL, "githubAppID": id, "githubAppInstallationID": installation, "githubAppEnterpriseBaseUrl": api + "/api/v3",
			"githubAppPrivateKey": encodePEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)),
		}}}}
	}
	reach(t, repository.URL, app("12", "34"), "")
	equal(t, "requests for a token", seen.take(), "access_tokens+login")
	reach(t, repository.URL, app("12", ""), "")
	reach(t, repository.URL, app("13", "34"), "logging in as a GitHub App: the server refused")
}

func TestServerThatDemandsMultiACK(t *testing.T) {
	t.Parallel()
	_, repository := served(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Method == http.MethodPost && !bytes.Contains(body, []byte("multi_ack")) {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		})
	})
	options := gitsource.Options{CacheDir: t.TempDir()}
	reach(t, repository.URL, options, "")
	repository.Commit("Move on", files{"other": "x"})
	reach(t, repository.URL, options, "")
}
