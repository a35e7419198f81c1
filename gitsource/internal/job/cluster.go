package job

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/driftaudit/driftaudit/internal/argoversion"
)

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
	if ownVersion == "" && !argoversion.ClusterPatchVersion.In(j.ArgoCD) {
		parsed = version.MajorMinor(parsed.Major(), parsed.Minor())
	}
	// The Helm of older releases filled in a missing patch number.
	if !argoversion.KubeVersionAsGiven.In(j.ArgoCD) {
		parsed = parsed.WithPatch(parsed.Patch())
	}
	return parsed.String(), apis, nil
}
