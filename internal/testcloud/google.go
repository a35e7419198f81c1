package testcloud

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
)

// GoogleAccount is the one service account that Google knows.
const GoogleAccount = "driftaudit@example.iam.gserviceaccount.com"

// Google is the token endpoint, and the server from which a pod on GKE gets its tokens.
type Google struct {
	issuer
	// Key is the account's key file.
	Key string
}

// NewGoogle gives the process the variables of a pod with workload identity, whose token server is this one.
func NewGoogle(t testing.TB) *Google {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	g, routes := &Google{}, http.NewServeMux()
	routes.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		claims := jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(r.FormValue("assertion"), claims, func(*jwt.Token) (any, error) { return key.Public(), nil },
			jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(GoogleAccount), jwt.WithAudience("http://"+r.Host+"/token"), jwt.WithExpirationRequired())
		if err != nil || r.FormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" {
			answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": "Invalid JWT Signature."})
			return
		}
		scope, _ := claims["scope"].(string)
		g.issue(w, GoogleAccount, scope)
	})
	routes.HandleFunc("GET /computeMetadata/v1/instance/service-accounts/default/token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Metadata-Flavor") != "Google" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		g.issue(w, GoogleAccount, r.FormValue("scopes"))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	file, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": GoogleAccount, "token_uri": server.URL + "/token",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	g.Key = string(file)
	t.Setenv("GCE_METADATA_HOST", strings.TrimPrefix(server.URL, "http://"))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
	t.Setenv("HOME", t.TempDir())
	return g
}

// UseKeyFile makes the account's key the application default credentials.
func (g *Google) UseKeyFile(t testing.TB) {
	t.Helper()
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", writeFile(t, g.Key))
}
