package helm

import (
	"slices"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// It holds while the linked Helm is the newest that Argo CD bundles, and our Kubernetes libraries are that Helm's.
func TestTheNewestListOfAPIsIsHelmsOwn(t *testing.T) {
	got := builtInAPIs(argoversion.Newest().Tools().HelmKubernetes)
	if want := slices.Compact(slices.Sorted(slices.Values(common.DefaultVersionSet))); !slices.Equal(got, want) {
		t.Errorf("we list\n%v\nand Helm\n%v", got, want)
	}
}
