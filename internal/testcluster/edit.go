package testcluster

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Get reads an object at its preferred version.
func (c *Cluster) Get(ctx context.Context, key kube.Key) (kube.Content, error) {
	client, err := c.clientFor(ctx, key)
	if err != nil {
		return nil, err
	}
	object, err := client.Get(ctx, key.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}

// Patch changes an object under a field manager. The patch is YAML or JSON: a list is a JSON patch, and a mapping is a
// strategic merge patch, or a merge patch for a custom resource.
func (c *Cluster) Patch(ctx context.Context, key kube.Key, manager, patch string, subresources ...string) error {
	client, err := c.clientFor(ctx, key)
	if err != nil {
		return err
	}
	encoded, err := yaml.YAMLToJSON([]byte(patch))
	if err != nil {
		return err
	}
	patchType := types.MergePatchType
	if encoded[0] == '[' {
		patchType = types.JSONPatchType
	} else if scheme.Scheme.IsGroupRegistered(key.Group) {
		patchType = types.StrategicMergePatchType
	}
	if _, err := client.Patch(ctx, key.Name, patchType, encoded, metav1.PatchOptions{FieldManager: manager}, subresources...); err != nil {
		return fmt.Errorf("patching %s: %w", key, err)
	}
	return nil
}

// Delete removes an object. With no controllers, a Namespace stays Terminating and nothing is collected.
func (c *Cluster) Delete(ctx context.Context, key kube.Key) error {
	client, err := c.clientFor(ctx, key)
	if err != nil {
		return err
	}
	return client.Delete(ctx, key.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
}

func (c *Cluster) clientFor(ctx context.Context, key kube.Key) (dynamic.ResourceInterface, error) {
	client, _, err := c.resource(ctx, key.GroupKind().WithVersion(""), key.Namespace)
	return client, err
}
