package argoapi

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
)

const token = "made-up-canary"

func serve(t *testing.T, options Options, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	options.Server, options.CA = strings.TrimPrefix(server.URL, "https://")+options.Server, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if options.Token == "" {
		options.Token = token + "\r\n"
	}
	client, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	client.pause = time.Millisecond
	return client
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v, want %q and no secret", err, want)
	}
}

func TestOnlyRoutesThatReadGetOut(t *testing.T) {
	var got []string
	client := serve(t, Options{Server: "/argo/"}, func(_ http.ResponseWriter, r *http.Request) {
		got = append(got, r.URL.RequestURI()+" "+r.Header.Get("Authorization"))
	})
	const app = "GET /argo/api/v1/applications/shop"
	for _, line := range []string{
		app, app + "?refresh=hard", app + "/manifests?refresh=normal", app + "/manifests?noCache=true", app + "/manifests?revision=a;refresh=hard",
		app + "/managed-resources", app + "/resource", app + "/resource-tree", app + "/server-side-diff", app + "/resource-tree/../manifests",
		"GET /argo/api/v1/applications?refresh=hard", "GET /api/v1/applications", "POST /argo/api/v1/applications", "DELETE /argo/api/v1/clusters",
		app + "/manifests?revision=a",
	} {
		method, target, _ := strings.Cut(line, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, "https://"+client.Host()+target, nil)
		if response, err := client.http.Do(request); err == nil {
			response.Body.Close()
		}
	}
	if diff := cmp.Diff([]string{"/argo/api/v1/applications/shop/manifests?revision=a Bearer " + token}, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"without TLS":        {Server: "http://argocd.invalid", Token: token},
		"takes a URL such":   {Server: "grpc://argocd.invalid", Token: token},
		"with no login":      {Server: "https://admin:canary@argocd.invalid", Token: token},
		"there is no token":  {Server: "argocd.invalid:443", Token: "\n"},
		"must be one word":   {Server: "http://localhost:8080", Token: "Bearer " + token},
		"no PEM certificate": {Server: "http://[::1]:8080", Token: token, CA: "canary"},
	} {
		_, err := New(options)
		wantError(t, err, want)
	}
}

func TestARefusedTokenIsAnErrorThoughTheAnswerIs200(t *testing.T) {
	expired, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"exp": 1e9}).SignedString([]byte("key"))
	for given, want := range map[string]string{token: "it is wrong, revoked", expired: "it expired at 2001-09-09"} {
		client := serve(t, Options{Token: given}, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"Version": "v3.4.3", "appLabelKey": "a"}`)
		})
		_, connectErr := client.Connect(t.Context())
		_, settingsErr := client.Settings(t.Context())
		for _, err := range []error{connectErr, settingsErr} {
			if wantError(t, err, want); !errors.Is(err, ErrTokenRefused) {
				t.Errorf("%v is not ErrTokenRefused", err)
			}
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for want, test := range map[string]struct {
		status   int
		body     string
		requests int32
	}{
		"no redirect is followed":   {http.StatusFound, "", 1},
		"not that of Argo CD's API": {http.StatusOK, "<html>canary", 1},
		"503 Service Unavailable":   {http.StatusServiceUnavailable, "<html>", maxAttempts},
		"Error: bad [token]":        {http.StatusInternalServerError, `{"message": "bad ` + token + `"}`, 1},
		"does not accept the token": {http.StatusUnauthorized, "", 1},
	} {
		var requests atomic.Int32
		_, err := serve(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", versionRoute)
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		}).Connect(t.Context())
		if wantError(t, err, want); requests.Load() != test.requests {
			t.Errorf("%s: %d requests, want %d", want, requests.Load(), test.requests)
		}
	}
	untrusting, _ := New(Options{Server: serve(t, Options{}, nil).Host(), Token: token})
	_, err := untrusting.Connect(t.Context())
	wantError(t, err, "--argocd-ca-file")
}

func TestASilentServerIsGivenUp(t *testing.T) {
	client := serve(t, Options{}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	client.timeout = 20 * time.Millisecond
	for range maxSilences {
		_, err := client.Clusters(t.Context())
		wantError(t, err, "no answer within 20ms")
	}
	_, err := client.Clusters(t.Context())
	wantError(t, err, "has stopped answering")
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	var inFlight, over atomic.Int32
	client := serve(t, Options{Requests: 2}, func(w http.ResponseWriter, _ *http.Request) {
		if inFlight.Add(1) > 2 {
			over.Add(1)
		}
		time.Sleep(5 * time.Millisecond)
		inFlight.Add(-1)
		fmt.Fprint(w, `{"manifests": ["null", "{\"kind\": \"Service\"}"]}`)
	})
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() {
			if manifests, err := client.Manifests(t.Context(), "argocd", "shop", nil); len(manifests) != 1 {
				t.Error(manifests, err)
			}
		})
	}
	if all.Wait(); over.Load() > 0 {
		t.Errorf("%d requests came while two were in flight", over.Load())
	}
}

func TestOverridesAreWrittenBackAsArgoCDReadThem(t *testing.T) {
	const ignore, options = "resource.customizations.ignoreDifferences.", "resource.compareoptions"
	for overrides, want := range map[string]map[string]string{
		`{}`: {options: "ignoreResourceStatusField: none"},
		`{"*/*": {"ignoreDifferences": "jsonPointers: [/status]\njqPathExpressions: null"}, "ConfigMap": {"ignoreDifferences": "jsonPointers: [/data]"}}`: {
			options: "ignoreResourceStatusField: all", ignore + "ConfigMap": "jsonPointers:\n- /data\n",
		},
		`{"*/*": {"ignoreDifferences": "{jsonPointers: [/status], managedFieldsManagers: [hpa]}"}, "a.io/B": {"knownTypeFields": [{"field":"spec"}]}}`: {
			options: "ignoreResourceStatusField: all", ignore + "all": "managedFieldsManagers:\n- hpa\n",
			"resource.customizations.knownTypeFields.a.io_B": `[{"field":"spec"}]`,
		},
		`{"` + crdKey + `": {"ignoreDifferences": "jsonPointers: [/status, /spec/preserveUnknownFields]"}, "apps/*": {"ignoreDifferences": "jsonPointers: [/a]"}}`: {
			options: "ignoreResourceStatusField: crd", "resource.customizations": "apps/*:\n  ignoreDifferences: |\n    jsonPointers:\n    - /a\n",
		},
	} {
		settings, err := serve(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"controllerNamespace": "argocd", "resourceOverrides": %s}`, overrides)
		}).Settings(t.Context())
		if diff := cmp.Diff(want, settings.Data); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", overrides, err, diff)
		}
	}
}
