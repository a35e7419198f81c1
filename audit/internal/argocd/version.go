package argocd

import (
	"strings"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Version is a release of Argo CD.
type Version = argoversion.Version

// ParseVersion reads "3.5", "v3.5.1" or "3.5.1-rc2".
func ParseVersion(text string) (Version, error) { return argoversion.Parse(text) }

// VersionOf reads the version from the application controller's image or, where a digest hides it, from its label.
func VersionOf(controller *kube.Object) Version {
	if controller == nil {
		return Version{}
	}
	var candidates []string
	for _, container := range kube.List(controller.Content(), "spec", "template", "spec", "containers") {
		image, _, _ := strings.Cut(kube.String(container, "image"), "@")
		name, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
		if strings.Contains(name, "argo") || strings.Contains(kube.String(container, "name"), "application-controller") {
			candidates = append(candidates, tag)
		}
	}
	for _, candidate := range append(candidates, controller.Labels().Get("app.kubernetes.io/version")) {
		// A 1.x tag is a distribution's own number, as in OpenShift GitOps.
		if version, err := ParseVersion(candidate); err == nil && version[0] >= 2 {
			return version
		}
	}
	return Version{}
}
