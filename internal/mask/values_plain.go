package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// An audit has to pair objects, follow references, match selectors and know a default when it sees one. These tables
// hold what it needs for that, and what Values therefore keeps.
var (
	// namingFields name an object, a kind, a list's item or a permission.
	namingFields = strings.Fields(`apiVersion apiVersions apiGroup apiGroups group kind kinds name generateName namespace uid
		resourceVersion creationTimestamp deletionTimestamp finalizers serviceAccount serviceAccountName secretName claimName serviceName
		storageClassName ingressClassName priorityClassName schedulerName volumeName nodeName mountPath devicePath topologyKey
		resources resourceNames verbs operations`)
	// selectingFields hold labels, what matches them, and the server's own records.
	selectingFields = strings.Fields(`labels matchLabels matchExpressions nodeSelector selector tolerations taints capabilities managedFields`)
	// defaults are the texts that the API server fills in, beside the words of its enumerations.
	defaults = strings.Fields(`/ * default /dev/termination-log ext4 xfs rbd /etc/ceph/keyring None true false`)

	enumeration = regexp.MustCompile(`(?i)(type|types|policy|mode|modes|protocol|scheme|operator|effect|status|phase|reason|affinity|families|` +
		`whenDeleted|whenScaled|whenUnsatisfiable|scope|strategy|sideEffects|medium|action)$`)
	enumerationWord = regexp.MustCompile(`^([A-Z][A-Za-z]*|IPv[46])$`)
	// amount matches a quantity with a unit, a duration or a small number, which the server may spell in another way.
	amount = regexp.MustCompile(`^(\d{1,6}(\.\d{1,3})?([mk%]|[KMGTPE]i?)|(\d{1,6}(\.\d{1,3})?(h|m|s|ms)){1,3}|\d{1,3}(\.\d{1,3})?)$`)
	number = regexp.MustCompile(`^[\d.]+(e\d+)?[a-zA-Z]{0,2}$`)
)

func isData(path []string) bool {
	return len(path) == 2 && slices.Contains([]string{"data", "stringData", "binaryData"}, path[0])
}

// isPlain reports whether a text is of Kubernetes' own making, or has to be seen for the audit to work.
func isPlain(text string, path []string) bool {
	name := path[len(path)-1]
	under := func(fields ...string) bool {
		return slices.ContainsFunc(path, func(field string) bool { return slices.Contains(fields, field) })
	}
	switch {
	case under("annotations"):
		steersSync := strings.HasPrefix(name, kube.ArgoCDPrefix) || strings.Contains(name, "helm.sh/")
		return steersSync || text == "true" || text == "false"
	case name == "args", name == "command", name == "value" && under("env"):
		return false
	case under(selectingFields...), slices.Contains(namingFields, name), slices.Contains(defaults, text):
		return true
	case slices.Equal(path, []string{"type"}):
		return true // A Secret's.
	case enumeration.MatchString(name) && enumerationWord.MatchString(text):
		return true
	}
	return amount.MatchString(text) || under("resources", "hard", "limits", "capacity") && number.MatchString(text)
}
