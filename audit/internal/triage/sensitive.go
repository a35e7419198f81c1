package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Sensitive is one row of the table of paths.
type Sensitive struct {
	// Kind is a glob of "Kind" or "group/Kind"; empty means any.
	Kind     string
	Path     string
	Severity result.Severity
	// What names the thing at stake.
	What string
	// loosens says that a value here gives access that Git does not. does says so in plain words, where the value is known.
	loosens bool
	does    string
	// when narrows the row to some live values; exactly, to the node that Path names and not what is below it.
	when    func(node) bool
	exactly bool
}

// node is a live value, its path and the live object.
type node struct {
	path   string
	value  any
	object kube.Content
}

const (
	roles    = "rbac.authorization.k8s.io/{Role,ClusterRole}"
	bindings = "rbac.authorization.k8s.io/{RoleBinding,ClusterRoleBinding}"
	routes   = "{Ingress,gateway.networking.k8s.io/*,route.openshift.io/Route}"
	exposure = "network exposure"
)

func privilege(kind, path, what, does string, when func(node) bool) Sensitive {
	return Sensitive{Kind: kind, Path: path, Severity: result.Critical, What: what, loosens: true, does: does, when: when}
}

func access(kind, path, what string) Sensitive {
	return Sensitive{Kind: kind, Path: path, Severity: result.High, What: what, loosens: true}
}

func hostNamespace(path, which string) Sensitive {
	return Sensitive{Path: path, Severity: result.High, What: "a host namespace", loosens: true, does: "the pod shares the host's " + which, when: oneOf(true)}
}

func newRoute(path string) Sensitive {
	return Sensitive{Kind: routes, Path: path, Severity: result.High, What: exposure, loosens: true, exactly: true}
}

var builtInPaths = []Sensitive{
	privilege("", "spec*.securityContext.privileged", "a privileged container", "a container is privileged", oneOf(true)),
	privilege("", "spec*.securityContext.capabilities.add", "a privileged container", "a container has an administrator's capabilities", oneOf("ALL", "SYS_ADMIN")),
	privilege("", "spec*.volumes[*].hostPath", "a path on the host", "the pod mounts a path on the host", present),
	privilege(roles, "rules", "a wildcard permission", "the role grants a wildcard or lets its holder escalate", oneOf("*", "escalate", "impersonate", "bind")),
	privilege(bindings, "subjects", "admin access", "someone has admin access", bindsAdmin),
	privilege(bindings, "roleRef", "admin access", "someone has admin access", bindsAdmin),

	{Path: "spec*ontainers[*]", Severity: result.High, What: "a container", exactly: true},
	{Path: "spec*.image", Severity: result.High, What: "an image"},
	{Path: "spec*ontainers[*].command", Severity: result.High, What: "a container's command"},
	{Path: "spec*.securityContext", Severity: result.High, What: "a security context", loosens: true, when: loosensContext},
	{Path: "spec*.serviceAccountName", Severity: result.High, What: "a service account"},
	{Path: "spec*.serviceAccount", Severity: result.High, What: "a service account"},
	access("", "spec*template.spec.serviceAccount*", "a service account"),
	{Path: "spec*.hostNetwork", Severity: result.High, What: "a host namespace"},
	{Path: "spec*.hostPID", Severity: result.High, What: "a host namespace"},
	{Path: "spec*.hostIPC", Severity: result.High, What: "a host namespace"},
	hostNamespace("spec*.hostNetwork", "network"), hostNamespace("spec*.hostPID", "processes"), hostNamespace("spec*.hostIPC", "memory"),
	access("", "spec*.hostPort", exposure),
	access("Service", "spec.type", exposure), access("Service", "spec.ports", exposure),
	access("Service", "spec.externalIPs", exposure), access("Service", "spec.externalName", exposure),
	{Kind: "Service", Path: "spec.externalTrafficPolicy", Severity: result.High, What: exposure},
	{Kind: "Service", Path: "spec.loadBalancerSourceRanges", Severity: result.High, What: exposure},
	{Kind: routes, Path: "spec", Severity: result.High, What: exposure},
	newRoute("spec.rules[*]"), newRoute("spec.listeners[*]"), newRoute("spec.parentRefs[*]"), access(routes, "spec.hostnames", exposure),
	access("*NetworkPolicy", "spec", "a network policy"),
	access(roles, "rules", "a permission"), access(roles, "aggregationRule", "a permission"),
	access(bindings, "subjects", "a role binding"), access(bindings, "roleRef", "a role binding"),
	{Kind: "Namespace", Path: podSecurity, Severity: result.High, What: "pod security"},
	{Kind: "Namespace", Path: podSecurity, Severity: result.High, What: "pod security", loosens: true, does: "the namespace admits privileged pods", when: oneOf("privileged")},
}

const podSecurity = "metadata.labels.pod-security.kubernetes.io/enforce"

// Stake is what a change touches. The zero value is nothing special.
type Stake struct {
	Severity result.Severity
	What     string
	// Loosens says that it gives access that Git does not, which no evidence of a controller's job excuses.
	Loosens bool
	// Does says in plain words what the value does, or is empty.
	Does string
	// Custom says that it comes from the user's table, whose word is final.
	Custom bool
}

// StakeAt looks a change up by its path, and by all that is inside the live value there. object is the live object.
func (t *Tables) StakeAt(key kube.Key, object kube.Content, path string, live any) Stake {
	if stake := highest(forKind(t.custom, key), object, path, live); stake.Severity != "" {
		stake.Custom = true
		return stake
	}
	return highest(t.builtInFor(key), object, path, live)
}

func (t *Tables) builtInFor(key kube.Key) []Sensitive {
	cached, found := t.pathsByKind.Load(key.GroupKind())
	if !found {
		cached, _ = t.pathsByKind.LoadOrStore(key.GroupKind(), forKind(builtInPaths, key))
	}
	rows, _ := cached.([]Sensitive)
	return rows
}

func forKind(rows []Sensitive, key kube.Key) []Sensitive {
	return slices.DeleteFunc(slices.Clone(rows), func(row Sensitive) bool {
		return row.Kind != "" && !glob.Match(row.Kind, key.Kind) && !glob.Match(row.Kind, key.Group+"/"+key.Kind)
	})
}

func highest(rows []Sensitive, object kube.Content, path string, value any) Stake {
	var stake Stake
	raise := func(other Stake) {
		loosens := stake.Loosens || other.Loosens
		if other.outranks(stake) {
			stake = other
		}
		stake.Loosens = loosens
	}
	if len(rows) == 0 {
		return stake
	}
	for _, row := range rows {
		if row.matches(path) && (row.when == nil || row.when(node{path, value, object})) {
			raise(Stake{Severity: row.Severity, What: row.What, Loosens: row.loosens, Does: row.does})
		}
	}
	for name, child := range kube.Map(value) {
		if path != "" || (name != "metadata" && name != "status") {
			raise(highest(rows, object, strings.TrimPrefix(path+"."+name, "."), child))
		}
	}
	for _, item := range kube.List(value) {
		raise(highest(rows, object, path+"["+kube.String(item, "name")+"]", item))
	}
	return stake
}

func (row Sensitive) matches(path string) bool {
	inside := row.exactly && glob.Covers(row.Path, path[:max(strings.LastIndexAny(path, ".["), 0)])
	return !inside && glob.Covers(row.Path, path)
}

// outranks breaks ties by the words, so that the order of a map does not matter.
func (s Stake) outranks(other Stake) bool {
	return cmp.Or(s.Severity.Rank()-other.Severity.Rank(), cmp.Compare(other.What, s.What), cmp.Compare(s.Does, other.Does)) > 0
}

func oneOf(values ...any) func(node) bool {
	return func(n node) bool {
		switch n.value.(type) {
		case string, bool, int64:
			return slices.Contains(values, n.value)
		}
		return false
	}
}

func present(n node) bool { return n.value != nil }

func bindsAdmin(n node) bool {
	role := kube.String(n.object, "roleRef", "name")
	return n.value != nil && (role == "cluster-admin" || role == "admin")
}
