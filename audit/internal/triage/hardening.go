package triage

import (
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// hardening holds the fields of a security context, each with the values that take nothing from a pod's confinement.
var hardening = map[string]func(node) bool{
	"privileged":                       oneOf(false),
	"allowPrivilegeEscalation":         oneOf(false),
	"windowsOptions.hostProcess":       oneOf(false),
	"runAsNonRoot":                     oneOf(true),
	"readOnlyRootFilesystem":           oneOf(true),
	"runAsUser":                        notRoot,
	"runAsGroup":                       notRoot,
	"fsGroup":                          notRoot,
	"supplementalGroups[]":             notRoot,
	"procMount":                        oneOf("Default"),
	"seccompProfile.type":              oneOf("RuntimeDefault", "Localhost"),
	"appArmorProfile.type":             oneOf("RuntimeDefault", "Localhost"),
	"seccompProfile.localhostProfile":  present,
	"appArmorProfile.localhostProfile": present,
	"seLinuxOptions.level":             present,
	"fsGroupChangePolicy":              present,
	"supplementalGroupsPolicy":         present,
	"capabilities.drop[]":              present,
}

func notRoot(n node) bool {
	id, isNumber := n.value.(int64)
	return isNumber && id > 0
}

// loosensContext is true for a removal, and for any value in a security context that is not known to harden it.
func loosensContext(n node) bool {
	switch n.value.(type) {
	case kube.Content, []any:
		return false // Its leaves are judged.
	}
	_, field, _ := strings.Cut(n.path, ".securityContext.")
	if list, _, isItem := strings.Cut(field, "["); isItem {
		field = list + "[]"
	}
	hardens, known := hardening[field]
	return !known || !hardens(n)
}

// platformDomains start the labels and taints that Kubernetes and the clouds put on nodes.
var platformDomains = []string{"kubernetes.io/*", "{node,topology,beta}.kubernetes.io/*", "*.{gke.io,google.com,azure.com,amazonaws.com}/*", "nvidia.com/*"}

// Tends says what an addition to a pod does where it only "sizes", "hardens" or "places" it, or gives "". The caller
// has made sure that it loosens nothing.
func Tends(path string, value any) string {
	covers := func(patterns ...string) bool {
		for _, pattern := range patterns {
			if glob.Covers(pattern, path) {
				return true
			}
		}
		return false
	}
	_, selected, _ := strings.Cut(path, ".nodeSelector.")
	switch {
	case covers("spec*.resources.requests", "spec*.resources.limits", "spec*.resizePolicy", "spec*.emptyDir.sizeLimit"):
		return "sizes"
	case covers("spec*.securityContext"):
		return "hardens"
	case covers("*automountServiceAccountToken", "spec*.enableServiceLinks", "spec*.hostUsers") && value == false:
		return "hardens"
	case covers("spec*.tolerations") && glob.Any(platformDomains, kube.String(value, "key")), glob.Any(platformDomains, selected):
		return "places"
	}
	return ""
}
