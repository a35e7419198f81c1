package triage

import (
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
	// when narrows the row to some live values; exactly, to the node that Path names and not what is below it.
	when    func(value any, object kube.Content) bool
	exactly bool
}

const (
	roles    = "rbac.authorization.k8s.io/{Role,ClusterRole}"
	bindings = "rbac.authorization.k8s.io/{RoleBinding,ClusterRoleBinding}"
)

var builtInPaths = []Sensitive{
	{Path: "spec*.securityContext.privileged", Severity: result.Critical, What: "a privileged container", when: oneOf(true)},
	{Path: "spec*.securityContext.capabilities.add", Severity: result.Critical, What: "a privileged container", when: oneOf("ALL", "SYS_ADMIN")},
	{Path: "spec*.volumes[*].hostPath", Severity: result.Critical, What: "a path on the host", when: present},
	{Kind: roles, Path: "rules", Severity: result.Critical, What: "a wildcard permission", when: oneOf("*", "escalate", "impersonate", "bind")},
	{Kind: bindings, Path: "subjects", Severity: result.Critical, What: "admin access", when: bindsAdmin},
	{Kind: bindings, Path: "roleRef", Severity: result.Critical, What: "admin access", when: bindsAdmin},

	{Path: "spec*ontainers[*]", Severity: result.High, What: "a container", exactly: true},
	{Path: "spec*.image", Severity: result.High, What: "an image"},
	{Path: "spec*ontainers[*].command", Severity: result.High, What: "a container's command"},
	{Path: "spec*.securityContext", Severity: result.High, What: "a security context"},
	{Path: "spec*.serviceAccountName", Severity: result.High, What: "a service account"},
	{Path: "spec*.serviceAccount", Severity: result.High, What: "a service account"},
	{Path: "spec*.hostNetwork", Severity: result.High, What: "a host namespace"},
	{Path: "spec*.hostPID", Severity: result.High, What: "a host namespace"},
	{Path: "spec*.hostIPC", Severity: result.High, What: "a host namespace"},
	{Path: "spec*.hostPort", Severity: result.High, What: "network exposure"},
	{Kind: "Service", Path: "spec.type", Severity: result.High, What: "network exposure"},
	{Kind: "Service", Path: "spec.ports", Severity: result.High, What: "network exposure"},
	{Kind: "Service", Path: "spec.external*", Severity: result.High, What: "network exposure"},
	{Kind: "Service", Path: "spec.loadBalancerSourceRanges", Severity: result.High, What: "network exposure"},
	{Kind: "{Ingress,gateway.networking.k8s.io/*,route.openshift.io/Route}", Path: "spec", Severity: result.High, What: "network exposure"},
	{Kind: "*NetworkPolicy", Path: "spec", Severity: result.High, What: "a network policy"},
	{Kind: roles, Path: "rules", Severity: result.High, What: "a permission"},
	{Kind: roles, Path: "aggregationRule", Severity: result.High, What: "a permission"},
	{Kind: bindings, Path: "subjects", Severity: result.High, What: "a role binding"},
	{Kind: bindings, Path: "roleRef", Severity: result.High, What: "a role binding"},
	{Kind: "Namespace", Path: "metadata.labels.pod-security.kubernetes.io/enforce", Severity: result.High, What: "pod security"},
}

// Stake is what a change touches. The zero value is nothing special.
type Stake struct {
	Severity result.Severity
	What     string
	// Custom says that it comes from the user's table, whose word is final.
	Custom bool
}

// StakeAt looks a change up by its path, and by all that is inside the live value there. object is the live object.
func (t *Tables) StakeAt(key kube.Key, object kube.Content, path string, live any) Stake {
	if stake := highest(forKind(t.custom, key), object, path, live); stake.Severity != "" {
		stake.Custom = true
		return stake
	}
	return highest(forKind(builtInPaths, key), object, path, live)
}

func forKind(rows []Sensitive, key kube.Key) []Sensitive {
	return slices.DeleteFunc(slices.Clone(rows), func(row Sensitive) bool {
		return row.Kind != "" && !glob.Match(row.Kind, key.Kind) && !glob.Match(row.Kind, key.Group+"/"+key.Kind)
	})
}

func highest(rows []Sensitive, object kube.Content, path string, value any) Stake {
	var stake Stake
	raise := func(other Stake) {
		if other.Severity.Rank() > stake.Severity.Rank() || (other.Severity == stake.Severity && other.What < stake.What) {
			stake = other
		}
	}
	if len(rows) == 0 {
		return stake
	}
	for _, row := range rows {
		if row.matches(path) && (row.when == nil || row.when(value, object)) {
			raise(Stake{Severity: row.Severity, What: row.What})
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

func oneOf(values ...any) func(any, kube.Content) bool {
	return func(value any, _ kube.Content) bool {
		switch value.(type) {
		case string, bool:
			return slices.Contains(values, value)
		}
		return false
	}
}

func present(value any, _ kube.Content) bool { return value != nil }

func bindsAdmin(value any, object kube.Content) bool {
	role := kube.String(object, "roleRef", "name")
	return value != nil && (role == "cluster-admin" || role == "admin")
}
