package helm

import (
	"path"
	"slices"
	"strings"
)

// lastingAPIs are known to every Helm that Argo CD has bundled, by group.
var lastingAPIs = map[string]string{
	"":                             "v1",
	"admissionregistration.k8s.io": "v1 v1alpha1 v1beta1",
	"apiextensions.k8s.io":         "v1 v1beta1",
	"apps":                         "v1 v1beta1 v1beta2",
	"authentication.k8s.io":        "v1 v1alpha1 v1beta1",
	"authorization.k8s.io":         "v1 v1beta1",
	"autoscaling":                  "v1 v2",
	"batch":                        "v1 v1beta1",
	"certificates.k8s.io":          "v1 v1alpha1 v1beta1",
	"coordination.k8s.io":          "v1 v1beta1",
	"discovery.k8s.io":             "v1 v1beta1",
	"events.k8s.io":                "v1 v1beta1",
	"extensions":                   "v1beta1",
	"flowcontrol.apiserver.k8s.io": "v1 v1beta1 v1beta2 v1beta3",
	"internal.apiserver.k8s.io":    "v1alpha1",
	"networking.k8s.io":            "v1 v1beta1",
	"node.k8s.io":                  "v1 v1alpha1 v1beta1",
	"policy":                       "v1 v1beta1",
	"rbac.authorization.k8s.io":    "v1 v1alpha1 v1beta1",
	"resource.k8s.io":              "v1alpha3",
	"scheduling.k8s.io":            "v1 v1beta1",
	"storage.k8s.io":               "v1 v1alpha1 v1beta1",
}

// passingAPIs are known to a Helm that was built with a minor version of Kubernetes from the first to the last. 0 leaves an end open.
var passingAPIs = map[string]struct{ first, last int }{
	"autoscaling/v2beta1":              {0, 34},
	"autoscaling/v2beta2":              {0, 34},
	"coordination.k8s.io/v1alpha1":     {0, 31},
	"coordination.k8s.io/v1alpha2":     {32, 0},
	"lifecycle.k8s.io/v1alpha1":        {37, 0},
	"networking.k8s.io/v1alpha1":       {0, 33},
	"resource.k8s.io/v1":               {34, 0},
	"resource.k8s.io/v1beta1":          {32, 0},
	"resource.k8s.io/v1beta2":          {33, 0},
	"scheduling.k8s.io/v1alpha1":       {0, 34},
	"scheduling.k8s.io/v1alpha2":       {36, 36},
	"scheduling.k8s.io/v1alpha3":       {37, 0},
	"storagemigration.k8s.io/v1":       {37, 0},
	"storagemigration.k8s.io/v1alpha1": {0, 34},
	"storagemigration.k8s.io/v1beta1":  {36, 0},
}

// builtInAPIs lists what `helm template` puts in .Capabilities.APIVersions whatever the cluster serves. The Helm that is
// linked in would list those of our own Kubernetes libraries.
func builtInAPIs(minor int) []string {
	var apis []string
	for group, versions := range lastingAPIs {
		for version := range strings.FieldsSeq(versions) {
			apis = append(apis, path.Join(group, version))
		}
	}
	for api, known := range passingAPIs {
		if known.first <= minor && (known.last == 0 || minor <= known.last) {
			apis = append(apis, api)
		}
	}
	slices.Sort(apis)
	return apis
}

// apis gives .Capabilities.APIVersions.
func (r Release) apis() []string {
	return append(builtInAPIs(r.Job.ArgoCD.Tools().HelmKubernetes), r.APIVersions...)
}
