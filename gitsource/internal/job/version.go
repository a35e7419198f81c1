package job

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// Version is a release of Argo CD. The zero value is the newest.
type Version [3]uint

// ParseVersion reads "3.5", "v3.5.1" and the like. Anything else, such as "latest", is the newest.
func ParseVersion(text string) Version {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return Version{}
	}
	return Version{parsed.Major(), parsed.Minor(), parsed.Patch()}
}

// AtLeast reports whether v is the given release or a later one.
func (v Version) AtLeast(major, minor, patch uint) bool {
	return v == Version{} || slices.Compare(v[:], []uint{major, minor, patch}) >= 0
}

// Cluster gives the Kubernetes version and APIs that Helm is told: the source's own if it has any, else the destination's.
func (j Job) Cluster(ownVersion string, ownAPIs []string) (kubeVersion string, apis []string, err error) {
	kubeVersion, apis = ownVersion, ownAPIs
	if len(apis) == 0 {
		apis = j.APIVersions
	}
	if kubeVersion == "" {
		kubeVersion = j.KubeVersion
	}
	if kubeVersion == "" {
		return "", apis, nil
	}
	parsed, err := version.ParseGeneric(kubeVersion)
	if err != nil {
		return "", nil, fmt.Errorf("%q is not a Kubernetes version", kubeVersion)
	}
	if ownVersion == "" && !j.ArgoCD.AtLeast(3, 3, 3) {
		parsed = version.MajorMinor(parsed.Major(), parsed.Minor())
	}
	// The Helm of older releases filled in a missing patch number.
	if !j.ArgoCD.AtLeast(3, 3, 0) {
		parsed = parsed.WithPatch(parsed.Patch())
	}
	return parsed.String(), apis, nil
}
