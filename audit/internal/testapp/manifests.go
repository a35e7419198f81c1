package testapp

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Manifests to start from.
const (
	Web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}}`
	Config = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {color: blue}}`
	Job    = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "migrate:1"}]}}}}`
	Widget = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: widget}, spec: {size: 1, parts: [{name: a}]}}`
	// WidgetCRD gives each part a default weight.
	WidgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, memory: {type: string},
				parts: {type: array, items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}}}}}}}}]}}`
	// Webhook matches every Deployment. What it changes is told with Unrecorded.
	Webhook = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: mutator},
		webhooks: [{name: mutator.example.com, rules: [{apiGroups: [apps], resources: [deployments], operations: [CREATE, UPDATE]}]}]}`
)

// With gives a manifest with a patch applied, as kubectl patch would.
func With(manifest, patch string) string {
	return string(encode(patched(parse(manifest), parse(patch))))
}

// Pod is a patch of these fields of Web's pod.
func Pod(fields string) string { return "spec: {template: {spec: {" + fields + "}}}" }

// Container is a patch of these fields of Web's container.
func Container(fields string) string { return Pod("containers: [{name: web, " + fields + "}]") }

// Annotated is a patch of one of Argo CD's annotations, named without its prefix.
func Annotated(name, value string) string {
	return string(encode(kube.Content{"metadata": kube.Content{"annotations": kube.Content{kube.ArgoCDPrefix + name: value}}}))
}

// must panics, as an error here is a mistake in the story. Tell turns that into the test's failure.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) kube.Content { return must(kube.Decode(must(yaml.YAMLToJSON([]byte(text))))) }

func encode(content kube.Content) []byte { return must(json.Marshal(content)) }

func keyOf(content kube.Content) kube.Key {
	key, _ := kube.KeyOf(content)
	return key
}

func kindOf(content kube.Content) schema.GroupVersionKind {
	return (&unstructured.Unstructured{Object: content}).GroupVersionKind()
}

// goTypeOf gives an empty value of a built-in kind, and nil for a custom one.
func goTypeOf(content kube.Content) runtime.Object {
	typed, _ := scheme.Scheme.New(kindOf(content))
	return typed
}

// patched applies a strategic merge patch to a built-in kind, and a JSON merge patch to any other.
func patched(content, patch kube.Content) kube.Content {
	if typed := goTypeOf(content); typed != nil {
		return must(kube.Decode(must(strategicpatch.StrategicMergePatch(encode(content), encode(patch), typed))))
	}
	return must(kube.Decode(must(jsonpatch.MergePatch(encode(content), encode(patch)))))
}
