package diff

import (
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var (
	tcp       = is(`"TCP"`)
	selectAll = is(`{}`)
	rbacGroup = is(`"rbac.authorization.k8s.io"`)
	httpsPort = map[string]defaultRule{"port": is(`443`)}

	webhookDefaults = map[string]defaultRule{
		"failurePolicy": is(`"Fail"`), "matchPolicy": is(`"Equivalent"`), "timeoutSeconds": is(`10`),
		"namespaceSelector": selectAll, "objectSelector": selectAll, "reinvocationPolicy": is(`"Never"`),
	}
	anyScope      = map[string]defaultRule{"scope": is(`"*"`)}
	policyFailure = map[string]defaultRule{"failurePolicy": is(`"Fail"`)}
	deviceCount   = map[string]defaultRule{"allocationMode": is(`"ExactCount"`), "count": one}
)

var clusterDefaults = defaultsByType{
	"core.ServiceSpec": {
		"type":                          is(`"ClusterIP"`),
		"sessionAffinity":               is(`"None"`),
		"externalTrafficPolicy":         is(`"Cluster"`),
		"internalTrafficPolicy":         is(`"Cluster"`),
		"allocateLoadBalancerNodePorts": is(`true`),
		"loadBalancerClass":             allocated,
		"clusterIP":                     always,
		"clusterIPs":                    always,
		"ipFamilies":                    always,
		"healthCheckNodePort":           always,
		"ipFamilyPolicy": when(func(at site) bool {
			headlessWithoutSelector := kube.Get(at.parent, "clusterIP") == "None" && kube.Get(at.parent, "selector") == nil
			return at.value == "SingleStack" || (at.value == "RequireDualStack" && headlessWithoutSelector)
		}),
	},
	"core.ServicePort":       {"protocol": tcp, "targetPort": copies("port"), "nodePort": allocated},
	"core.ClientIPConfig":    {"timeoutSeconds": is(`10800`)},
	"core.EndpointPort":      {"protocol": tcp},
	"discovery.EndpointPort": {"protocol": tcp, "name": is(`""`)},

	"networking.NetworkPolicyPort": {"protocol": tcp},
	"networking.NetworkPolicySpec": {"policyTypes": when(func(at site) bool {
		if len(kube.List(at.parent, "egress")) > 0 && Equal(at.value, []any{"Ingress", "Egress"}) {
			return true
		}
		return Equal(at.value, []any{"Ingress"})
	})},
	"networking.IngressSpec":                     {"ingressClassName": allocated},
	"networking.IngressClassParametersReference": {"scope": is(`"Cluster"`)},

	"core.Secret":        {"type": is(`"Opaque"`)},
	"core.Secret.data":   {"*": when(isServiceAccountToken)},
	"core.Taint":         {"[]": when(func(at site) bool { return strings.HasPrefix(kube.String(at.value, "key"), "node.kubernetes.io/") })},
	"core.NamespaceSpec": {"finalizers": always},
	"core.ObjectReference": {"[]": onKind("ServiceAccount", when(func(at site) bool {
		return strings.HasPrefix(kube.String(at.value, "name"), kube.String(at.root(), "metadata", "name")+"-token-")
	}))},
	"core.LimitRangeItem.default":        {"*": limitFrom("max")},
	"core.LimitRangeItem.defaultRequest": {"*": limitFrom("default", "min")},
	"core.PersistentVolumeClaimSpec": {
		"volumeMode":       is(`"Filesystem"`),
		"volumeName":       onKind("PersistentVolumeClaim", allocated),
		"storageClassName": onKind("PersistentVolumeClaim", allocated),
		"dataSource":       copies("dataSourceRef"),
		"dataSourceRef":    copies("dataSource"),
	},
	"core.PersistentVolumeSpec": {
		"volumeMode": is(`"Filesystem"`), "persistentVolumeReclaimPolicy": is(`"Retain"`), "claimRef": allocated,
	},
	"storage.StorageClass": {"reclaimPolicy": is(`"Delete"`), "volumeBindingMode": is(`"Immediate"`)},
	"storage.CSIDriverSpec": {
		"attachRequired": is(`true`), "podInfoOnMount": is(`false`), "storageCapacity": is(`false`),
		"requiresRepublish": is(`false`), "seLinuxMount": is(`false`), "preventPodSchedulingIfMissing": is(`false`),
		"fsGroupPolicy": is(`"ReadWriteOnceWithFSType"`), "volumeLifecycleModes": is(`["Persistent"]`),
	},
	"scheduling.PriorityClass": {"preemptionPolicy": is(`"PreemptLowerPriority"`)},

	"rbac.RoleRef": {"apiGroup": rbacGroup},
	"rbac.Subject": {"apiGroup": rbacGroup},

	"admissionregistration.MutatingWebhook":               webhookDefaults,
	"admissionregistration.ValidatingWebhook":             webhookDefaults,
	"admissionregistration.MatchResources":                webhookDefaults,
	"admissionregistration.RuleWithOperations":            anyScope,
	"admissionregistration.NamedRuleWithOperations":       anyScope,
	"admissionregistration.ServiceReference":              httpsPort,
	"admissionregistration.ValidatingAdmissionPolicySpec": policyFailure,
	"admissionregistration.MutatingAdmissionPolicySpec":   policyFailure,

	"apiextensions.ServiceReference":         httpsPort,
	"apiextensions.CustomResourceConversion": {"strategy": is(`"None"`)},
	"apiextensions.CustomResourceDefinitionNames": {
		"singular": when(func(at site) bool { return at.value == strings.ToLower(kube.String(at.parent, "kind")) }),
		"listKind": when(func(at site) bool { return at.value == kube.String(at.parent, "kind")+"List" }),
	},

	"flowcontrol.FlowSchemaSpec":                    {"matchingPrecedence": is(`1000`)},
	"flowcontrol.LimitedPriorityLevelConfiguration": {"nominalConcurrencyShares": is(`30`), "lendablePercent": is(`0`)},
	"flowcontrol.ExemptPriorityLevelConfiguration":  {"nominalConcurrencyShares": is(`0`), "lendablePercent": is(`0`)},
	"flowcontrol.QueuingConfiguration":              {"queues": is(`64`), "handSize": is(`8`), "queueLengthLimit": is(`50`)},

	"resource.ExactDeviceRequest": deviceCount,
	"resource.DeviceSubRequest":   deviceCount,
	"resource.DeviceRequest":      deviceCount,
	"resource.DeviceToleration":   {"operator": is(`"Equal"`)},
	"resource.DeviceTaint":        {"timeAdded": always},

	"certificates.CertificateSigningRequestSpec": {"username": always, "uid": always, "groups": always, "extra": always},
}

func isServiceAccountToken(at site) bool {
	switch at.name {
	case "token", "ca.crt", "namespace", "service-ca.crt":
		return kube.String(at.root(), "type") == "kubernetes.io/service-account-token"
	}
	return false
}

// limitFrom is a LimitRange's value taken from the first of its other maps that has the resource.
func limitFrom(maps ...string) defaultRule {
	return when(func(at site) bool {
		limit := at.path[len(at.path)-3].Live
		for _, name := range maps {
			if value := kube.Get(limit, name, at.name); value != nil {
				return Equal(value, at.value)
			}
		}
		return false
	})
}
