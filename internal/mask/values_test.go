package mask_test

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const injectedEverywhere = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
  annotations:
    note: INJECTED
    name: INJECTED
    argocd.argoproj.io/sync-wave: "2"
    kubectl.kubernetes.io/last-applied-configuration: '{"kind":"Deployment","spec":{"note":"INJECTED"}}'
  managedFields:
    - manager: kubectl-edit
      fieldsV1: {"f:spec": {"f:peers": {'k:{"host":"INJECTED"}': {".": {}}}, "f:hosts": {'v:"INJECTED"': {}}}}
data: {name: INJECTED, level: "1"}
spec:
  replicas: 2
  peers: [{host: INJECTED}]
  hosts: [INJECTED]
  key: INJECTED
  userName: INJECTED
  tier: standard
  url: postgres://user:INJECTED@db
  containers:
    - name: app
      image: INJECTED.example.com:5000/app:INJECTED
      imagePullPolicy: IfNotPresent
      args: [INJECTED, "123"]
      env: [{name: MODE, value: INJECTED}]
      resources: {limits: {cpu: 500m, memory: "1073741824"}}
status: {message: INJECTED}
`

func withValuesMasked(t *testing.T, m *mask.Masker, injected string) (kube.Content, string) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(injectedEverywhere, "INJECTED", injected)))
	if err != nil {
		t.Fatal(err)
	}
	content, _ := kube.Decode(encoded)
	m.Object(content)
	m.Values(content, map[string]bool{"standard": true})
	once, _ := json.Marshal(content)
	m.Values(content, map[string]bool{"standard": true})
	if twice, _ := json.Marshal(content); string(twice) != string(once) {
		t.Errorf("masking twice gave\n%s\nand once\n%s", twice, once)
	}
	return content, string(once)
}

func TestValuesLeavesNoInjectedTextAndKeepsTheObjectsShape(t *testing.T) {
	for _, injected := range []string{"canary", "Canary", "x4711x0815"} {
		content, text := withValuesMasked(t, mask.New(nil), injected)
		if strings.Contains(text, injected) || strings.Contains(text, `"123"`) || strings.Contains(text, `"level":"1"`) {
			t.Errorf("a value is left in %s", text)
		}
		peer, host := kube.String(kube.List(content, "spec", "peers")[0], "host"), kube.Strings(content, "spec", "hosts")[0]
		for _, kept := range []string{
			`"name":"web"`, `"app":"web"`, `sync-wave":"2"`, `"manager":"kubectl-edit"`, `"replicas":2`, `"tier":"standard"`, `"name":"MODE"`,
			`"IfNotPresent"`, `"500m"`, `"1073741824"`, `k:{\"host\":\"` + peer + `\"}`, `v:\"` + host + `\"`,
		} {
			if !strings.Contains(text, kept) {
				t.Errorf("%s is gone from %s", kept, text)
			}
		}
	}
}

func TestMaskedValuesStillCompare(t *testing.T) {
	m := mask.New(nil)
	one, first := withValuesMasked(t, m, "one")
	other, _ := withValuesMasked(t, m, "other")
	if _, again := withValuesMasked(t, m, "one"); again != first {
		t.Error("one object was masked in two ways")
	}
	for _, field := range []string{"key", "url"} {
		if a, b := kube.String(one, "spec", field), kube.String(other, "spec", field); a == b || !mask.Comparable(a, b) {
			t.Errorf("%s: %s and %s do not show a change", field, a, b)
		}
	}
	if !mask.Masked(mask.Withheld) || mask.Comparable(mask.Withheld, kube.String(one, "spec", "key")) {
		t.Error("a withheld value compares")
	}
}
