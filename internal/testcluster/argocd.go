package testcluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// argoCRD has no status subresource, like Argo CD's own, so a status is applied with the rest.
func argoCRD(kind, plural string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s, singular: %[3]s}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, kind, plural, strings.ToLower(kind))
}

// ArgoCD describes an installation of which only the objects exist.
type ArgoCD struct {
	// Namespace is "argocd" by default.
	Namespace string
	// ImageTag is the controller's, "v3.5.1" by default.
	ImageTag string
	// Settings and Parameters are the data of argocd-cm and argocd-cmd-params-cm.
	Settings, Parameters map[string]string
}

// InstallArgoCD makes, or updates, the namespace, the two ConfigMaps, the controller's StatefulSet and the default project.
func (c *Cluster) InstallArgoCD(ctx context.Context, argo ArgoCD) error {
	settings, err := json.Marshal(argo.Settings)
	if err != nil {
		return err
	}
	parameters, err := json.Marshal(argo.Parameters)
	if err != nil {
		return err
	}
	namespace := cmp.Or(argo.Namespace, "argocd")
	manifests := fmt.Sprintf(argoManifests, namespace, settings, parameters, cmp.Or(argo.ImageTag, "v3.5.1"))
	return c.Apply(ctx, manifests, ApplyOptions{Manager: setupManager, Namespace: namespace})
}

// CreateNamespaces makes those that do not exist.
func (c *Cluster) CreateNamespaces(ctx context.Context, names ...string) error {
	var manifests strings.Builder
	for _, name := range names {
		fmt.Fprintf(&manifests, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %q}}\n", name)
	}
	return c.Apply(ctx, manifests.String(), ApplyOptions{Manager: setupManager, ServerSide: true})
}

const argoManifests = `apiVersion: v1
kind: Namespace
metadata: {name: %s}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels: {app.kubernetes.io/name: argocd-cm, app.kubernetes.io/part-of: argocd}
data: %s
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
  labels: {app.kubernetes.io/name: argocd-cmd-params-cm, app.kubernetes.io/part-of: argocd}
data: %s
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: argocd-application-controller
  labels: {app.kubernetes.io/name: argocd-application-controller, app.kubernetes.io/part-of: argocd}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-application-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-application-controller}
    spec:
      containers:
      - {name: argocd-application-controller, image: "quay.io/argoproj/argocd:%s"}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec:
  sourceRepos: ["*"]
  sourceNamespaces: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
`
