package mask_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// generated is made up. Tokens are built from it, so that no scanner finds one in this file.
const generated = "Zq07x9K7mPw4Tt81"

func TestCredentialsInCommonForms(t *testing.T) {
	long := generated + "hB3nV6cL0dF5gJ2sR8yU"
	for name, form := range map[string]string{
		"DB_PASSWORD_PROD": "#", "dbPasswordOld": "#", "STRIPE_KEY": "#", "REDIS_AUTH": "#", "SECRET_FOR_COOKIES": "#", "HASH_SALT": "#",
		"DSN":               "app:#@tcp(db:3306)/shop",
		"SLACK_WEBHOOK_URL": "https://hooks.slack.com/services/T0/B0/#",
		"discord":           "url: https://discord.com/api/webhooks/123456789012345678/#",
		"nginx.conf":        `proxy_set_header Authorization "Bearer #";`,
		"settings.xml":      "<server><password>#</password></server>",
		"web.config":        `<add key="ApiToken" value="#"/>`,
		"redis.conf":        "port 1\nrequirepass #\n",
		"fluent-bit.conf":   "[OUTPUT]\n    HTTP_Passwd #\n",
		"postgres.sql":      "CREATE USER a WITH PASSWORD '#';",
		"mysql.sql":         "create user a identified by '#';",
		"config.json":       `{"auths":{"r":{"auth":"#"}}}`,
		"probe.sh":          "curl -u admin:# http://db/",
		"github":            "ghp_" + long,
		"gitlab":            "see glpat-#a1B2 for more",
		"stripe":            "sk_live_" + long,
		"jwt":               "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0." + long,
	} {
		data := kube.Content{name: strings.Replace(form, "#", generated, 1)}
		applied, _ := json.Marshal(kube.Content{"data": data})
		content := kube.Content{"kind": "ConfigMap", "data": data}
		kube.Set(content, string(applied), "metadata", "annotations", kube.LastAppliedAnnotation)
		assertMasks(t, content)
		if text, _ := json.Marshal(content); strings.Contains(string(text), generated) {
			t.Errorf("%s is in the clear: %s", name, text)
		}
	}
}

func TestWhatOnlyLooksLikeACredentialStays(t *testing.T) {
	for name, text := range map[string]string{
		"a.sql":             "UPDATE users SET password = NULL, a = 1;\nUPDATE users SET\n  password = NULL WHERE id = 1;\nSELECT 1 WHERE password = $1 OR token = ?;",
		"message":           "token expired",
		"help":              "Use Bearer authentication, or Basic credentials.",
		"nginx.conf":        "server_tokens off;\nproxy_pass http://backend;\nssl_certificate_key /etc/tls/tls.key;\nauth_request /auth;\nfastcgi_pass php:9000;\nuwsgi_pass app:3031;\ngrpc_pass backend;",
		"pom.xml":           "<password>${env.PASSWORD}</password><keyAlias>release</keyAlias>",
		"probe.sh":          `curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" http://db/`,
		"image":             "datadog/agent@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
		"note":              "sourcegraph at 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
		"webhook":           "https://webhook.example.com/validate-deployments",
		"topologyKey":       "kubernetes.io/hostname",
		"AUTH_MODE":         "OAuth2WithRefresh",
		"PUBLIC_KEY":        generated,
		"KMS_KEY_ID":        generated,
		"PASSWORD_MIN_SIZE": "12",
	} {
		if content := (kube.Content{name: text}); mask.New(nil).Object(content) {
			t.Errorf("%s became %q", name, content[name])
		}
	}
}

func TestHidingFreeFormValues(t *testing.T) {
	const object = `
apiVersion: example.com/v1
kind: Everything
metadata:
  name: web
  labels: {app: web}
  annotations:
    note: CANARY
    argocd.argoproj.io/sync-wave: "2"
    kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"CANARY"}}'
data: {a: CANARY, url: "postgres://a:pw@CANARY"}
binaryData: {a: ENCODED}
spec:
  script: "one\nCANARY\n"
  helm: {values: "a: CANARY", valuesObject: {a: [CANARY]}, parameters: [{name: a, value: CANARY}]}
  matchExpressions: [{key: zone, values: [west]}]
  objects: [{apiVersion: v1, kind: ConfigMap, data: {a: CANARY}}]
  containers:
  - {image: "web:1", command: [CANARY], args: [--level=CANARY, -pCANARY, --quiet], env: [{name: MODE, value: CANARY}]}
status: {message: 'spec.template: Invalid value: core.Pod{Env:"CANARY"}: field is immutable'}
`
	masker := mask.New(nil)
	masker.HideFreeForm()
	hidden := func(text string) kube.Content {
		content := parse(t, text)
		if masker.Object(content); masker.Object(content) {
			t.Error("masking again changed it")
		}
		return content
	}
	content, other := hidden(object), hidden(strings.ReplaceAll(object, "CANARY", "other"))
	text, _ := json.Marshal(content)
	if leaks(string(text)) {
		t.Errorf("a value is left in %s", text)
	}
	for _, kept := range []string{`"app":"web"`, `wave":"2"`, "west", "web:1", "--level=", "--quiet", "MODE", "field is immutable"} {
		if !strings.Contains(string(text), kept) {
			t.Errorf("%s is gone from %s", kept, text)
		}
	}
	for key := range kube.Map(content, "data") {
		if a, b := kube.String(content, "data", key), kube.String(other, "data", key); a == b || !mask.Comparable(a, b) || a != kube.String(hidden(object), "data", key) {
			t.Errorf("%s: %s and %s do not tell same from changed", key, a, b)
		}
	}
}
