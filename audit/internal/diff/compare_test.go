package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func parse(t *testing.T, text string) kube.Content {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	content, err := kube.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func (d Difference) describe() string {
	kind := []string{"changed", "only live", "only Git", "reordered", "repeated"}[d.Kind]
	nature := []string{"", " (default)", " (allocated)", " (former default)", " (empty)", " (spelling)", " (order)"}[d.Nature]
	return fmt.Sprintf("%s %s %s%s", d.Path, d.Path.Pointer(), kind, nature)
}

const widgets = `
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              version: {type: string}
              cpu: {type: string}
              retry: {type: object, default: {times: 3}, properties: {times: {type: integer}, wait: {type: string, default: 1s}}}
              zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}`

func TestCompare(t *testing.T) {
	pod := BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "PodTemplate"}).Fields["template"]
	policy := BuiltInSchema(schema.GroupVersionKind{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"})
	widget := CustomSchema(parse(t, widgets), "v1")
	for _, test := range []struct {
		name      string
		schema    *Schema
		git, live string
		want      []string
	}{
		{
			"items are matched by key, and the pointer follows live", pod,
			`spec: {containers: [{name: a, image: "a:1"}]}`, `spec: {containers: [{name: b}, {name: a, image: "a:2"}]}`,
			[]string{"spec.containers[a].image /spec/containers/1/image changed", "spec.containers[b] /spec/containers/0 only live"},
		},
		{
			"the pointer follows Git where live lacks the node", pod,
			`spec: {containers: [{name: a, workingDir: /a}]}`, `spec: {containers: [{name: b}, {name: a}]}`,
			[]string{"spec.containers[a].workingDir /spec/containers/0/workingDir only Git", "spec.containers[b] /spec/containers/0 only live"},
		},
		{
			"a key's default is part of the key", pod,
			`spec: {containers: [{name: a, ports: [{containerPort: 53}]}]}`,
			`spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}]}]}`,
			[]string{
				"spec.containers[a].ports[53].protocol /spec/containers/0/ports/1/protocol only live (default)",
				"spec.containers[a].ports[53/UDP] /spec/containers/0/ports/0 only live",
			},
		},
		{
			"an argument put in the middle is one item", pod,
			`spec: {containers: [{name: a, args: [one, three]}]}`, `spec: {containers: [{name: a, args: [one, two, three]}]}`,
			[]string{"spec.containers[a].args[1] /spec/containers/0/args/1 only live"},
		},
		{
			"the order of arguments matters", pod,
			`spec: {containers: [{name: a, args: [one, two]}]}`, `spec: {containers: [{name: a, args: [two, one]}]}`,
			[]string{"spec.containers[a].args /spec/containers/0/args reordered"},
		},
		{
			"false is stored for a pointer and dropped for a plain field", pod,
			`spec: {hostNetwork: false, automountServiceAccountToken: false}`, `spec: {}`,
			[]string{"spec.automountServiceAccountToken /spec/automountServiceAccountToken only Git", "spec.hostNetwork /spec/hostNetwork only Git (empty)"},
		},
		{
			"an empty label is a label", pod, `metadata: {}`, `metadata: {labels: {a/b~c: ""}}`,
			[]string{"metadata.labels.a/b~c /metadata/labels/a~1b~0c only live"},
		},
		{
			"a repeated key that live has once", pod,
			`spec: {containers: [{name: a, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}`, `spec: {containers: [{name: a, env: [{name: A, value: "1"}]}]}`,
			[]string{"spec.containers[a].env[A] /spec/containers/0/env/0 repeated"},
		},
		{
			"an empty namespaceSelector opens a policy to every namespace", policy,
			`spec: {ingress: [{from: [{podSelector: {}}]}]}`, `spec: {ingress: [{from: [{podSelector: {}, namespaceSelector: {}}]}]}`,
			[]string{"spec.ingress[0].from[0].namespaceSelector /spec/ingress/0/from/0/namespaceSelector only live"},
		},
		{
			"a default inside a default", widget, `spec: {}`, `spec: {retry: {times: 3, wait: 1s}}`,
			[]string{"spec.retry /spec/retry only live (default)"},
		},
		{
			"one changed value inside a default", widget, `spec: {}`, `spec: {retry: {times: 3, wait: 9s}}`,
			[]string{"spec.retry.times /spec/retry/times only live (default)", "spec.retry.wait /spec/retry/wait only live"},
		},
		{
			"versions are no quantities", widget, `spec: {cpu: "0.5", version: "1.10"}`, `spec: {cpu: 500m, version: "1.1"}`,
			[]string{"spec.cpu /spec/cpu changed (spelling)", "spec.version /spec/version changed"},
		},
		{"a unit alone is no quantity", widget, `spec: {cpu: M}`, `spec: {cpu: G}`, []string{"spec.cpu /spec/cpu changed"}},
		{
			"a huge exponent is not worked out", widget, `spec: {cpu: "1e999999999"}`, `spec: {cpu: "1"}`,
			[]string{"spec.cpu /spec/cpu changed"},
		},
		{
			"a set's items are added and removed, not changed", widget, `spec: {zones: [a, b]}`, `spec: {zones: [a, c]}`,
			[]string{"spec.zones[1] /spec/zones/1 only Git", "spec.zones[1] /spec/zones/1 only live"},
		},
		{
			"an undeclared map is one field", widget, `spec: {retri: {times: 1, wait: 2s}, free: {a: {b: 1}}}`, `spec: {free: {}}`,
			[]string{"spec.free.a.b /spec/free/a/b only Git", "spec.retri /spec/retri only Git"},
		},
		{
			"a value of another type", nil, `{a: {b: 1}, c: [1], d: 1.0}`, `{a: [1], c: x, d: 1}`,
			[]string{"a /a changed", "c /c changed"},
		},
	} {
		var got []string
		for _, d := range Compare(parse(t, test.git), parse(t, test.live), test.schema) {
			got = append(got, d.describe())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\n got %q\nwant %q", test.name, got, test.want)
		}
	}
}

func TestOwnership(t *testing.T) {
	live := parse(t, `
metadata:
  managedFields:
  - {manager: argocd-controller, fieldsV1: {"f:spec": {"f:securityContext": {}, "f:containers": {'k:{"name":"a"}': {".": {}, "f:name": {}}}}}}
  - {manager: kubectl-edit, fieldsV1: {"f:spec": {"f:securityContext": {"f:runAsUser": {}}, "f:tolerations": {}}}}
  - {manager: injector, fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"b"}': {".": {}, "f:name": {}}}}}}
  - {manager: kubectl-set, fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}, 'k:{"name":"c"}': {"f:image": {}}}}}}
spec: {securityContext: {runAsUser: 0}, tolerations: [{key: b}], containers: [{name: a, image: x}, {name: b}, {name: c, image: x}], hostname: nobody}`)
	git := parse(t, `spec: {tolerations: [{key: a}], containers: [{name: a, image: w}, {name: c, image: w}]}`)
	got := map[string][]string{}
	for _, d := range Compare(git, live, BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})) {
		got[d.Path.String()] = nil
		for _, manager := range Managers(live) {
			if manager.Owns(d.Path) {
				got[d.Path.String()] = append(got[d.Path.String()], manager.Name)
			}
		}
	}
	want := map[string][]string{
		"spec.securityContext.runAsUser": {"kubectl-edit"}, "spec.tolerations[0].key": {"kubectl-edit"},
		"spec.containers[b]": {"injector"}, "spec.hostname": nil,
		"spec.containers[a].image": {"kubectl-set"}, "spec.containers[c].image": {"kubectl-set"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A misspelt name in the tables would switch a default off, and no other test need notice.
func TestDefaultsNameRealTypesAndFields(t *testing.T) {
	known := map[string][]*Schema{}
	var visit func(*Schema)
	visited := map[*Schema]bool{}
	visit = func(node *Schema) {
		if node == nil || visited[node] {
			return
		}
		visited[node], known[node.Type] = true, append(known[node.Type], node)
		visit(node.Element)
		for _, field := range node.Fields {
			visit(field)
		}
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		visit(BuiltInSchema(kind))
	}
	for kind := range typesOutsideClientGo {
		visit(BuiltInSchema(kind))
	}
	for _, table := range defaultTables {
		for name, rules := range table {
			if len(known[name]) == 0 {
				t.Errorf("there is no type %s", name)
			}
			for field := range rules {
				has := func(node *Schema) bool { return node.Fields[field] != nil }
				if field != "*" && field != "[]" && !strings.HasPrefix(name, "admissionregistration.") && !slices.ContainsFunc(known[name], has) {
					t.Errorf("%s has no field %s", name, field)
				}
			}
		}
	}
}
