package argocd

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Version is major, minor and patch. The zero value is a version that is not known, and behaves as the newest.
type Version [3]int

var versionPattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:$|[-+_])`)

// ParseVersion reads "3.5", "v3.5.1" or "3.5.1-rc2".
func ParseVersion(text string) (Version, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil || parts[1] == "0" {
		return Version{}, fmt.Errorf("%q is not an Argo CD version such as 3.5.1", text)
	}
	var version Version
	for i := range version {
		version[i], _ = strconv.Atoi(parts[i+1])
	}
	return version, nil
}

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
	for _, candidate := range append(candidates, controller.Labels["app.kubernetes.io/version"]) {
		// A 1.x tag is a distribution's own number, as in OpenShift GitOps.
		if version, err := ParseVersion(candidate); err == nil && version[0] >= 2 {
			return version
		}
	}
	return Version{}
}

// Known is false for the zero value.
func (v Version) Known() bool { return v != Version{} }

// String is empty for the zero value.
func (v Version) String() string {
	if !v.Known() {
		return ""
	}
	return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
}

// Has reports whether v has a change, given the first release with it on each line, oldest first.
func (v Version) Has(firstReleases ...Version) bool {
	last := firstReleases[len(firstReleases)-1]
	return !v.Known() || slices.Compare(v[:], last[:]) >= 0 || slices.ContainsFunc(firstReleases, func(first Version) bool {
		return first[0] == v[0] && first[1] == v[1] && v[2] >= first[2]
	})
}
