package argocd

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

func TestMisfit(t *testing.T) {
	pod := diff.BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	for container, want := range map[string]string{
		"env: [{name: A}, {name: B}], args: [a, a], resources: {limits: {cpu: 1}}": "",
		"ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]":         "",
		"ports: [{containerPort: 53}, {containerPort: 53, protocol: TCP}]":         "has 53/TCP twice in spec.containers[0].ports",
		"env: [{name: MODE, value: a}, {name: MODE, value: b}]":                    "has MODE twice in spec.containers[0].env",
		"imagePullSecrets: []": "has the field spec.containers[0].imagePullSecrets, which the schema lacks",
	} {
		object := objectOf(t, "{apiVersion: v1, kind: Pod, metadata: {labels: {a: b}}, spec: {containers: [{name: web, "+container+"}]}}").Content()
		if got := Misfit(pod, object); got != want {
			t.Errorf("%s: %q, want %q", container, got, want)
		}
		if got := Misfit(nil, object); got != "" {
			t.Errorf("%s misfits no schema: %s", container, got)
		}
	}
}
