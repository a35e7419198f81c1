package mask_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const canary = "canary-Value9"

var encodedCanary = base64.StdEncoding.EncodeToString([]byte(canary))

// plant puts the canary in place of CANARY, and its base64 form in place of ENCODED.
var plant = strings.NewReplacer("CANARY", canary, "ENCODED", encodedCanary).Replace

func parse(t testing.TB, text string) kube.Content {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(plant(text)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := kube.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func leaks(text string) bool {
	return strings.Contains(text, "anary") || strings.Contains(text, "Value9") || strings.Contains(text, encodedCanary)
}

func assertMasks(t *testing.T, content kube.Content) {
	t.Helper()
	masker := mask.New(nil)
	changed := masker.Object(content)
	once, _ := json.Marshal(content)
	if !changed || leaks(string(once)) {
		t.Errorf("changed = %v, and gave %s", changed, once)
	}
	if mask.New(nil).Object(content) {
		twice, _ := json.Marshal(content)
		t.Errorf("masking again changed\n%s to\n%s", once, twice)
	}
}

func TestObjectsLoseTheirSecrets(t *testing.T) {
	const applied = `metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: `
	for name, text := range map[string]string{
		"data":                   `{kind: Secret, data: {a: ENCODED}}`,
		"data that is no base64": `{kind: Secret, data: {a: CANARY}}`,
		"data that is no map":    `{kind: Secret, data: CANARY, stringData: [CANARY]}`,
		"stringData":             `{kind: Secret, stringData: {a: CANARY}}`,
		"last-applied":           `{kind: Secret, ` + applied + `'{"stringData":{"a":"CANARY"}}'}}}`,
		"last-applied on a copy": `{kind: ConfigMap, ` + applied + `'{"kind":"Secret","data":{"a":"ENCODED"}}'}}}`,
		"last-applied cut short": `{kind: ConfigMap, ` + applied + `'{"data":{"a":"ENCODED'}}}`,
		"last-applied env":       `{kind: Pod, ` + applied + `'{"env":[{"name":"DB_PASS","value":"CANARY"}]}'}}}`,
		"another tool's copy":    `{kind: Secret, metadata: {annotations: {kapp.k14s.io/original: CANARY, b: x ENCODED}}, data: {a: ENCODED}}`,
		"List":                   `{kind: List, items: [{kind: Secret, stringData: {a: CANARY}}]}`,
		"SecretList":             `{kind: SecretList, items: [{data: {a: ENCODED}}]}`,
		"template":               `{kind: Template, objects: [{kind: Secret, stringData: {a: CANARY}}]}`,
		"Secret as JSON text":    `{data: {a: '{"kind":"Secret","data":{"a":"ENCODED"}}'}}`,
		"env":                    `{env: [{name: API_TOKEN, value: CANARY}, {name: MY_SECRET, value: CANARY}]}`,
		"Helm parameter":         `{parameters: [{name: auth.rootPassword, value: CANARY}]}`,
		"valuesObject":           `{valuesObject: {oidc: {clientSecret: CANARY}, password: {value: CANARY}, apiKeys: [CANARY]}}`,
		"ConfigMap key":          `{kind: ConfigMap, data: {smtp.password: CANARY, aws_secret_access_key: CANARY}}`,
		"arguments":              `{args: [--token=CANARY, --password, CANARY]}`,
		"repository URL":         `{repoURL: "https://git:CANARY@git.example.com/a.git"}`,
	} {
		t.Run(name, func(t *testing.T) { assertMasks(t, parse(t, text)) })
	}
}

// texts maps a text to its masked form, in which # stands for the mask.
var texts = map[string]string{
	"a: 1\npassword: CANARY two\nb: 2":                    "a: 1\npassword: #\nb: 2",
	"db:\r\n  password: \"CANARY \\\" x\"\r\n":            "db:\r\n  password: \"#\"\r\n",
	"password: 'it''s CANARY'":                            "password: '#'",
	"password: &pw CANARY\nb: *pw":                        "password: &pw #\nb: *pw",
	"a:\n  token: |\n    CANARY\n\n    more\n  b: 2":      "a:\n  token: |\n    #\n  b: 2",
	"env:\n- name: DB_PASSWORD\n  value: CANARY\n":        "env:\n- name: DB_PASSWORD\n  value: #\n",
	"- path: /data/password\n  value: CANARY":             "- path: /data/password\n  value: #",
	"auth: {user: a, password: CANARY}":                   "auth: {user: a, password: #}",
	`{"user":"a","apiKey":"CANARY"}`:                      `{"user":"a","apiKey":"#"}`,
	`x "{\"token\":\"CANARY\",\"b\":1}"`:                  `x "{\"token\":\"#\",\"b\":1}"`,
	"db.password = CANARY\nport = 1":                      "db.password = #\nport = 1",
	"run --token=CANARY --password CANARY -v":             "run --token=# --password # -v",
	"curl -H 'Authorization: Bearer CANARY' x":            "curl -H 'Authorization: #' x",
	"postgres://app:CANARY@db:5432/app":                   "postgres://app:#@db:5432/app",
	"redis://:a/b@CANARY@cache":                           "redis://:#@cache",
	"amqp://app:p@CANARY@mq/":                             "amqp://app:#@mq/",
	"https://ghp_CANARY0123456@example.com/a":             "https://#@example.com/a",
	"https://example.com/?access_token=CANARY&a=1":        "https://example.com/?access_token=#&a=1",
	`Get "https://h/a.tgz?sv=1&sig=CANARY%3D": EOF`:       `Get "https://h/a.tgz?sv=1&sig=#": EOF`,
	"https://h/?X-Amz-Signature=CANARY&jwt=CANARY":        "https://h/?X-Amz-Signature=#&jwt=#",
	"signature=public https://h/?hmac=CANARY":             "signature=public https://h/?hmac=#",
	"Server=db;Password=CANARY;Port=1":                    "Server=db;Password=#;Port=1",
	"- stringData:\n    a: CANARY\n  kind: Secret\n":      "- stringData:\n    a: #\n  kind: Secret\n",
	"kind: Secret\ndata: {a: ENCODED}\n---\ndata:\n a: b": "kind: Secret\ndata: {#}\n---\ndata:\n a: b",
	"kind: Secret\nstringData:\n  a: |\n    b: CANARY\n":  "kind: Secret\nstringData:\n  a: |\n    #\n",

	"k: |\n  -----BEGIN EC PRIVATE KEY-----\n  CANARY\n  -----END EC PRIVATE KEY-----\nb: 1": "k: |\n  #\nb: 1",
}

func TestTextsKeepAllButTheValue(t *testing.T) {
	for text, want := range texts {
		if got := mask.Text(plant(text)); got != strings.ReplaceAll(want, "#", "[masked]") {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
		assertMasks(t, kube.Content{"values": plant(text)})
	}
}

func TestWhatIsNoCredentialStays(t *testing.T) {
	const text = `
metadata:
  labels: {token: abc}
  annotations: {argocd.argoproj.io/tracking-id: "shop:/Secret:shop/db"}
data:
  resource.customizations.ignoreDifferences.generators.example.com_Password: "jsonPointers: [/spec]"
  oidc.config: "clientSecret: $oidc.clientSecret"
  nginx.conf: "proxy_pass = backend"
  values: "password:\n  existingSecret: db-2\ntoken: {{ .Values.token }}\npassword: \"\"\nsecretName: x\ntoken: null # none"
secretName: db
secret: db-credentials
existingSecret: s3-credentials
secretKey: DB_PASSWORD
secretKeyRef: {name: db, key: password}
tokenPath: token
bearerTokenFile: /var/run/token
passwordKey: password
automountServiceAccountToken: false
password: ""
token: https://login.example.com/token
bypass: all
env:
- {name: PASSWORD, value: $(DB_PASSWORD)}
- {name: USE_TOKEN, value: "true"}
- {name: GOOGLE_APPLICATION_CREDENTIALS, value: /var/secrets/key.json}
- {name: URL, value: "postgres://app:$(PASSWORD)@db/app"}
- {name: TLS_SECRET, value: web-tls}
args: [--token-file=/a, --use-token, serve, --key=/a/key, "login --password-stdin --token $TOKEN"]
urls: ["ssh://git@example.com:22/a", "https://org@dev.example.com/a", "oci://example.com:5000/a@sha256:1", "http://[::1]:80/@a"]
ca: "-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----"
`
	content := parse(t, text)
	if mask.New(nil).Object(content) {
		t.Error(cmp.Diff(parse(t, text), content))
	}
}

func TestSyncErrorsKeepTheirReason(t *testing.T) {
	for message, reason := range map[string]string{
		"error when applying patch:\n{\"data\":{\"a\":\"ENCODED\"}}\nto:\nResource: \"/v1, Resource=secrets\": field is immutable": "field is immutable",
		`"" is invalid: patch: Invalid value: "map[data:map[a:CANARY] kind:Secret]": illegal base64 data`:                          "illegal base64 data",
		`patch: Invalid value: "{\"stringData\":{\"a\":\"CANARY\"}}": cannot convert`:                                              "cannot convert",
		`Object: &{map["data":map["a":"ENCODED"] "kind":"Secret"]} from server: forbidden`:                                         "forbidden",
		"Object: map[stringData:map[a:x]\nCANARY] kind:Secret]: denied":                                                            "denied",
		`Secret "a" is invalid: data[a]: Invalid value: "CANARY": not a key`:                                                       "not a key",
		`Secret.Data: decode: illegal data, error found in #10 byte of ...|CANARY"}|..., bigger context ...|"a":"CANARY|...`:       "illegal data",
		`Kind=Secret): .stringData.a: expected string, got &value.valueUnstructured{Value:[]interface {}{"CANARY"}}`:               "expected string",
		`Kind=Secret): .stringData: expected map, got &{CANARY}`:                                                                   "expected map",
		`denied: {"data":{"a":"}CANARY"},"kind":"Secret"} is not allowed`:                                                          "not allowed",
		`cut short: {"kind":"Secret","data":{"a":"CANARY`:                                                                          "cut short",
		"`helm template . --set auth.password=CANARY --set a=b` failed exit status 1":                                              "a=b` failed",
	} {
		content := kube.Content{"kind": "Application", "status": kube.Content{"message": plant(message)}}
		assertMasks(t, content)
		if got := kube.String(content, "status", "message"); !strings.Contains(got, reason) {
			t.Errorf("%q lost %q", got, reason)
		}
	}
	for _, message := range []string{
		`Deployment.apps "a" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"a"}}: field is immutable`,
		`Secret "a" is invalid: type: Invalid value: "Opaque": field is immutable`,
		`cannot get token: connection refused`,
		`unexpected token "*"`,
	} {
		if got := mask.Text(message); got != message {
			t.Errorf("Text(%q) = %q", message, got)
		}
	}
}

func maskedValue(t *testing.T, masker *mask.Masker, secret string) string {
	t.Helper()
	content := parse(t, secret)
	masker.Object(content)
	if content["stringData"] != nil {
		t.Error("stringData was not folded")
	}
	return kube.String(content, "data", "a")
}

func TestEqualValuesGiveEqualMasks(t *testing.T) {
	masker := mask.New([]byte("key"))
	live := maskedValue(t, masker, `{kind: Secret, data: {a: ENCODED}}`)
	if want := "masked-ae33bb5b-baeb1a7aaebc630d"; live != want {
		t.Errorf("the mask is %s, but stored snapshots hold %s", live, want)
	}
	for _, rendered := range []string{
		`{kind: Secret, data: {a: b3RoZXI=}, stringData: {a: CANARY}}`,
		`{kind: Secret, data: {a: ` + base64.StdEncoding.EncodeToString([]byte(live)) + `}}`,
	} {
		if got := maskedValue(t, masker, rendered); got != live {
			t.Errorf("%s gave %s, want %s", rendered, got, live)
		}
	}
	if !mask.Masked("x"+live+"x") || mask.Masked("masked-by-hand") || !strings.Contains(live, masker.KeyID()) {
		t.Errorf("%s is not recognised, or lacks its key's ID", live)
	}
}

func TestComparable(t *testing.T) {
	masker := mask.New(nil)
	one := maskedValue(t, masker, `{kind: Secret, stringData: {a: one}}`)
	two := maskedValue(t, masker, `{kind: Secret, stringData: {a: two}}`)
	foreign := maskedValue(t, mask.New(nil), `{kind: Secret, stringData: {a: one}}`)
	builtOnMask := maskedValue(t, masker, `{kind: Secret, stringData: {a: user-`+one+`}}`)
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a", "b", true},
		{one, two, true},
		{one, "", true},
		{one, foreign, false},
		{one, builtOnMask, false},
		{"a " + one + " b", "a " + foreign + " b", false},
		{"a " + one + " b", "a " + foreign + " c", true},
		{one + one, foreign + two, true},
	} {
		if got := mask.Comparable(c.a, c.b); got != c.want {
			t.Errorf("Comparable(%q, %q) = %v", c.a, c.b, got)
		}
	}
}

func FuzzMaskingTwiceChangesNothing(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	masker := mask.New([]byte("key"))
	f.Fuzz(func(t *testing.T, text string) {
		content := kube.Content{"values": text, "message": text}
		masker.Object(content)
		once := cmp.Diff(nil, content)
		if masker.Object(content) {
			t.Errorf("masking again changed %s to %q", once, content)
		}
	})
}
