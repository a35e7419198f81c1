package testcluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	// ArgoCDManager is the field manager of Argo CD's syncs.
	ArgoCDManager = "argocd-controller"
	setupManager  = "testcluster"
)

// ApplyOptions says how to apply. The zero value is a client-side apply by Argo CD.
type ApplyOptions struct {
	Manager    string
	ServerSide bool
	// Namespace is for the namespaced objects that name none.
	Namespace string
}

// Apply applies each object of a YAML or JSON text, in order.
func (c *Cluster) Apply(ctx context.Context, manifests string, options ApplyOptions) error {
	return textfile.Objects("manifests", strings.NewReader(manifests), func(content kube.Content, _ int) error {
		return c.ApplyObject(ctx, content, options)
	})
}

// ApplyObject applies one object as Argo CD does: by a forced server-side apply, or as kubectl apply does, with
// last-applied and a three-way patch.
func (c *Cluster) ApplyObject(ctx context.Context, content kube.Content, options ApplyOptions) error {
	object := &unstructured.Unstructured{Object: content}
	manager := cmp.Or(options.Manager, ArgoCDManager)
	client, namespace, err := c.resource(ctx, object.GroupVersionKind(), cmp.Or(object.GetNamespace(), options.Namespace))
	if err != nil {
		return err
	}
	if object, err = copyOf(object); err != nil {
		return err
	}
	object.SetNamespace(namespace)
	if options.ServerSide {
		_, err = client.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: manager, Force: true})
	} else {
		err = applyClientSide(ctx, client, object, manager)
	}
	if err != nil {
		return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// copyOf goes by JSON, because DeepCopy refuses the ints and typed slices of a literal.
func copyOf(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	content, err := kube.Decode(encoded)
	return &unstructured.Unstructured{Object: content}, err
}

func applyClientSide(ctx context.Context, client dynamic.ResourceInterface, object *unstructured.Unstructured, manager string) error {
	// kubectl records an empty map where there are no annotations.
	if kube.Map(object.Object, "metadata", "annotations") == nil {
		kube.Set(object.Object, kube.Content{}, "metadata", "annotations")
	}
	applied, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	kube.Set(object.Object, string(applied), "metadata", "annotations", kube.LastAppliedAnnotation)
	live, err := client.Get(ctx, object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, object, metav1.CreateOptions{FieldManager: manager})
		return err
	}
	if err != nil {
		return err
	}
	patchType, patch, err := threeWayPatch(object, live)
	if err == nil {
		_, err = client.Patch(ctx, object.GetName(), patchType, patch, metav1.PatchOptions{FieldManager: manager})
	}
	return err
}

func threeWayPatch(desired, live *unstructured.Unstructured) (types.PatchType, []byte, error) {
	original := []byte(live.GetAnnotations()[kube.LastAppliedAnnotation])
	modified, err := desired.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	current, err := live.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	typed, err := scheme.Scheme.New(desired.GroupVersionKind())
	if runtime.IsNotRegisteredError(err) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		return types.MergePatchType, patch, err
	}
	mergeKeys, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return "", nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, mergeKeys, true)
	return types.StrategicMergePatchType, patch, err
}

// resource gives a kind's client, and the namespace that applies to it. It waits for a new CRD to be served.
func (c *Cluster) resource(ctx context.Context, kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, string, error) {
	var mapping *meta.RESTMapping
	var unmapped error
	err := eventually(ctx, func(context.Context) (bool, error) {
		if mapping, unmapped = c.mapper.RESTMapping(kind.GroupKind(), kind.Version); unmapped != nil {
			c.mapper.Reset()
		}
		return unmapped == nil, nil
	})
	if err != nil {
		return nil, "", cmp.Or(unmapped, err)
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.Dynamic.Resource(mapping.Resource), "", nil
	}
	namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	return c.Dynamic.Resource(mapping.Resource).Namespace(namespace), namespace, nil
}

func eventually(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, done)
}
