package snapshot

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const argoGroup = "argoproj.io"

var (
	applicationKind = schema.GroupKind{Group: argoGroup, Kind: "Application"}
	projectKind     = schema.GroupKind{Group: argoGroup, Kind: "AppProject"}
	configMapKind   = schema.GroupKind{Kind: "ConfigMap"}
	secretKind      = schema.GroupKind{Kind: "Secret"}
	namespaceKind   = schema.GroupKind{Kind: "Namespace"}
	statefulSetKind = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	deploymentKind  = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	crdKind         = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	apiServiceKind  = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
)

// builtinGroups holds the kinds that can be listed in a default Kubernetes, and Argo CD's own, whose CRDs a dump
// often leaves out. A test holds it against a real server's discovery.
var builtinGroups = []struct{ group, versions, namespaced, clusterScoped string }{
	{"", "v1", "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController " +
		"ResourceQuota Secret Service ServiceAccount", "ComponentStatus Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io", "v1", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding " +
		"MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io", "v1", "", "CustomResourceDefinition"},
	{"apiregistration.k8s.io", "v1", "", "APIService"},
	{"apps", "v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"autoscaling", "v2 v1", "HorizontalPodAutoscaler", ""},
	{"batch", "v1", "CronJob Job", ""},
	{"certificates.k8s.io", "v1", "", "CertificateSigningRequest"},
	{"coordination.k8s.io", "v1", "Lease", ""},
	{"discovery.k8s.io", "v1", "EndpointSlice", ""},
	{"events.k8s.io", "v1", "Event", ""},
	{"flowcontrol.apiserver.k8s.io", "v1", "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io", "v1", "Ingress NetworkPolicy", "IPAddress IngressClass ServiceCIDR"},
	{"node.k8s.io", "v1", "", "RuntimeClass"},
	{"policy", "v1", "PodDisruptionBudget", ""},
	{"rbac.authorization.k8s.io", "v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io", "v1", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"},
	{"scheduling.k8s.io", "v1", "", "PriorityClass"},
	{"storage.k8s.io", "v1", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"},
	{argoGroup, "v1alpha1", "AppProject Application ApplicationSet", ""},
}

func builtinKinds() map[schema.GroupKind]Kind {
	kinds := map[schema.GroupKind]Kind{}
	for _, g := range builtinGroups {
		for namespaced, names := range map[bool]string{true: g.namespaced, false: g.clusterScoped} {
			for name := range strings.FieldsSeq(names) {
				kind := schema.GroupKind{Group: g.group, Kind: name}
				kinds[kind] = guessKind(kind, namespaced, strings.Fields(g.versions)...)
			}
		}
	}
	return kinds
}

func guessKind(kind schema.GroupKind, namespaced bool, versions ...string) Kind {
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return Kind{GroupKind: kind, Versions: versions, Resource: plural.Resource, Namespaced: namespaced}
}

// servedWithoutCRD reports whether a group belongs to Kubernetes or to a well-known aggregated API.
func servedWithoutCRD(group string) bool {
	for _, g := range builtinGroups {
		if g.group == group {
			return group != argoGroup
		}
	}
	isKubernetes := group == "extensions" || isMetrics(group) || strings.HasSuffix(group, ".apiserver.k8s.io")
	return isKubernetes || group == "projectcalico.org" || strings.HasSuffix(group, ".openshift.io")
}

func isMetrics(group string) bool { return strings.HasSuffix(group, "metrics.k8s.io") }

// isNeverWatchable stands in for discovery's verbs, which a dump lacks.
func isNeverWatchable(kind schema.GroupKind) bool {
	return kind.String() == "ComponentStatus" || kind.Group == "packages.operators.coreos.com" || isMetrics(kind.Group)
}

// isShortLived names the kinds that controllers make in great numbers, and that Plan.Rest leaves out.
func isShortLived(kind schema.GroupKind) bool {
	switch kind.String() {
	case "Event", "Endpoints", "ComponentStatus", "ReplicaSet.apps", "ControllerRevision.apps",
		"Event.events.k8s.io", "EndpointSlice.discovery.k8s.io", "Lease.coordination.k8s.io", "IPAddress.networking.k8s.io",
		"CertificateSigningRequest.certificates.k8s.io", "VolumeAttachment.storage.k8s.io", "ResourceSlice.resource.k8s.io",
		"CiliumEndpoint.cilium.io", "CiliumEndpointSlice.cilium.io", "CiliumIdentity.cilium.io",
		"CertificateRequest.cert-manager.io", "UpdateRequest.kyverno.io", "PackageManifest.packages.operators.coreos.com":
		return true
	}
	return isMetrics(kind.Group) || kind.Group == "wgpolicyk8s.io" || kind.Group == "reports.kyverno.io"
}
