//go:build conformance

package audit_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testscenario"
)

const (
	randomApplications = 20
	// heldOutSeeds have not been used to adjust the model. One that is must make way for a new one.
	heldOutSeeds = "104 105 106"
)

func TestRandomScenariosOnARealArgoCD(t *testing.T) {
	testargocd.Require(t)
	// Each seed is played in a process of its own, which learns the folder from its environment.
	folder := cmp.Or(os.Getenv(recordVariable), t.TempDir())
	t.Setenv(recordVariable, folder)
	for seed := range strings.FieldsSeq(cmp.Or(os.Getenv("SEEDS"), heldOutSeeds)) {
		t.Run(seed, func(t *testing.T) {
			number, err := strconv.ParseUint(seed, 10, 64)
			must(t, err)
			suite := testscenario.Random(number, randomApplications)
			suite.Play(t, func(_ *testing.T, argo *testargocd.ArgoCD) {
				dir := filepath.Join(folder, argo.Version+"-random-"+seed)
				argo.Record(dir)
				argo.SyncWith(kube.Content{"prune": true}, suite.Names()...)
				argo.Dump(filepath.Join(dir, syncedDump))
			})
		})
	}
	t.Run("agreement", func(t *testing.T) { requireAgreement(t, folder) })
}
