// Package triage ranks a change made outside Git, by who made it and by what it touches.
package triage

import (
	"slices"
	"sync"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
)

// Class sorts field managers.
type Class string

// The classes. A manager in no table is Unknown, and is taken for a controller.
const (
	Person     Class = "person"
	Kubernetes Class = "kubernetes"
	Cloud      Class = "cloud"
	Operator   Class = "operator"
	Deployer   Class = "deployer"
	Unknown    Class = "unknown"
)

// Classes are those that a user may give a manager.
var Classes = []Class{Person, Kubernetes, Cloud, Operator, Deployer}

// IsController reports whether programs of this class write on their own, again and again.
func (c Class) IsController() bool { return c != Person && c != Deployer }

// Manager is one row of the table of field managers.
type Manager struct {
	// Names are globs.
	Names []string
	Class Class
	// Jobs are patterns of the paths that it is meant to write.
	Jobs []string
}

// relays also pass on what people do in a web page or with a command, so no evidence makes a write their own.
var relays = []string{"rancher*", "agent", "openshift-console", "kubernetes-dashboard"}

// ownItems tell, by a text that they hold, a controller's items in a list that it writes whole.
var ownItems = map[string][]string{"admissionsenforcer": {"control-plane", "kubernetes.azure.com/"}}

const (
	anything    = "*"
	annotations = "metadata.annotations"
	labels      = "metadata.labels"
	caBundle    = "*.caBundle"
	replicas    = "spec.replicas"
)

var builtInManagers = []Manager{
	{[]string{"kubectl-kyverno", "kyverno*"}, Operator, []string{"spec.rules", "webhooks", annotations, labels}},
	{[]string{
		"kubectl", "kubectl-*", "kubectl.*", "oc", "k9s", "node-fetch", "Mozilla", "podman-desktop", "argocd-server", "argocd",
		"istioctl", "linkerd", "cilium", "headlamp", "dashboard", "dashboard-api", "lens", "Lens", "freelens", "curl",
		"GoogleCloudConsole", "PostmanRuntime", "portainer",
	}, Person, nil},

	{[]string{
		"kube-controller-manager", "k3s", "k3s-*", "k0s", "kubelite", "rke2*", "kube-apiserver", "kube-scheduler", "kubelet", "kubeadm",
		"clusterrole-aggregation-controller", "*service-cidr-controller", "api-priority-and-fairness-*",
	}, Kubernetes, []string{anything}},
	{[]string{"vpa-*", "pod_nanny"}, Kubernetes, []string{"*.resources"}},
	{[]string{"cluster-proportional-autoscaler*"}, Kubernetes, []string{replicas}},
	{[]string{"csi-provisioner", "csi-resizer", "csi-attacher", "external-*er", "snapshot-controller"}, Kubernetes, []string{annotations}},

	{[]string{"admissionsenforcer"}, Cloud, []string{"webhooks[*].namespaceSelector", "webhooks[*].objectSelector", annotations, labels}},
	{
		[]string{"eks", "eks-*", "glbc", "gke-*", "*cloud-controller-manager", "kube-addon-manager", "aws-load-balancer-controller"},
		Cloud, []string{annotations, labels, "spec.loadBalancerClass"},
	},

	{[]string{"rollouts-controller"}, Operator, []string{
		"*.weight", "*.rollouts-pod-template-hash", "spec.paused", replicas, annotations,
	}},
	{[]string{"flagger"}, Operator, []string{"*.weight", "spec.selector", replicas, annotations}},
	{[]string{"pilot-discovery"}, Operator, []string{caBundle, "webhooks[*].failurePolicy"}},
	{[]string{"cert-manager-*", "cainjector"}, Operator, []string{caBundle, "data.ca.crt", "data.tls.*", annotations}},
	{[]string{"keda", "keda-*"}, Operator, []string{replicas, caBundle, labels}},
	{[]string{"Reloader", "reloader"}, Operator, []string{"*.env[STAKATER_*]", "*annotations.reloader.stakater.com/*"}},
	{[]string{"argocd-image-updater"}, Operator, []string{"spec.source", "spec.sources"}},
	{[]string{"keel"}, Operator, []string{"*.image", "*annotations.keel.sh/*"}},
	{[]string{"kube-webhook-certgen", "gatekeeper"}, Operator, []string{caBundle, "webhooks[*].failurePolicy", "data"}},
	{[]string{"external-secrets", "externalsecrets.external-secrets.io/*"}, Operator, []string{caBundle, "data", annotations, labels}},
	{[]string{"rancher*", "agent"}, Operator, []string{"*cattle.io/*"}},
	{[]string{"openshift-controller-manager", "openshift.io/*"}, Operator, []string{"imagePullSecrets", "secrets", annotations}},
	{[]string{"cluster-policy-controller", "pod-security-admission-label-synchronization-controller"}, Operator, []string{annotations, labels}},
	{[]string{"service-ca-operator", "cluster-network-operator*"}, Operator, []string{caBundle, "data.*.crt", annotations}},
	{[]string{"catalog", "olm"}, Operator, []string{annotations, labels}},
	{[]string{"envoy-gateway", "tigera-operator"}, Operator, []string{caBundle, annotations, labels}},
	{[]string{"argocd-applicationset-controller", "argocd-notifications*"}, Operator, []string{annotations}},

	{[]string{
		"helm", "helm-controller", "kustomize-controller", "Terraform", "HashiCorp", "terraform-provider-*", "pulumi-*",
		"kapp", "skaffold", "fleetagent", "before-first-apply",
	}, Deployer, nil},
}

// anyControllersJobs are written by many operators, under names that no table can list.
var anyControllersJobs = []string{caBundle}

// Tables holds the built-in rows behind a user's own.
type Tables struct {
	managers, taught []Manager
	custom           []Sensitive
	pathsByKind      sync.Map
}

// New puts a user's rows before the built-in ones.
func New(managers []Manager, sensitive []Sensitive) *Tables {
	return &Tables{managers: slices.Concat(managers, builtInManagers), taught: managers, custom: sensitive}
}

// ClassOf sorts a manager.
func (t *Tables) ClassOf(name string) Class { return t.row(name).Class }

// IsJobOf reports whether a controller is meant to write the path.
func (t *Tables) IsJobOf(name, path string) bool {
	row := t.row(name)
	covers := func(job string) bool { return glob.Covers(job, path) }
	return slices.ContainsFunc(row.Jobs, covers) || (row.Class.IsController() && slices.ContainsFunc(anyControllersJobs, covers))
}

// HasJobs reports whether a table says what the manager is meant to write.
func (t *Tables) HasJobs(name string) bool { return len(t.row(name).Jobs) > 0 }

// IsTaughtJobOf reports whether the user's own table gives the manager the path. Its word is final.
func (t *Tables) IsTaughtJobOf(name, path string) bool {
	return slices.ContainsFunc(t.taught, func(row Manager) bool { return glob.Any(row.Names, name) }) && t.IsJobOf(name, path)
}

// Relays reports whether the manager also writes on people's behalf.
func Relays(name string) bool { return glob.Any(relays, name) }

// OwnItemMarks are texts by which a manager's own items in an atomic list are known.
func OwnItemMarks(name string) []string { return ownItems[name] }

func (t *Tables) row(name string) Manager {
	for _, row := range t.managers {
		if glob.Any(row.Names, name) {
			return row
		}
	}
	return Manager{Class: Unknown}
}
