package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testscenario"
)

const (
	// scenarioFolder has a folder for each installation, and playedFolder recordings of them, named VERSION-FOLDER.
	scenarioFolder, playedFolder = "testdata/scenarios", "testdata/played"
	// firstSuite is played in every run of the tests.
	firstSuite = "upstream-reports"
	// recordVariable names a folder in which to keep what is played.
	recordVariable = "RECORD_IN"
)

func loadSuite(t *testing.T, name string) testscenario.Suite {
	t.Helper()
	suite, err := testscenario.Load(filepath.Join(scenarioFolder, name))
	must(t, err)
	return suite
}

func openPlayed(t *testing.T, dir string) *recorded {
	t.Helper()
	unpacked, err := recording.UnpackFrom(os.DirFS(dir), t.TempDir())
	must(t, err)
	return &recorded{Unpacked: unpacked, Origin: recording.Origin}
}

// playAndAudit audits the live cluster, with an account that can only read.
func playAndAudit(t *testing.T, name string) {
	suite := loadSuite(t, name)
	suite.Play(t, func(t *testing.T, argo *testargocd.ArgoCD) {
		if folder := os.Getenv(recordVariable); folder != "" {
			argo.Record(filepath.Join(folder, argo.Version+"-"+name))
		}
		assertOutcomes(t, suite, argo.Version, run(t, audit.Options{Access: audit.Access{Kubeconfig: argo.Kubeconfig}}))
	})
}

func assertOutcomes(t *testing.T, suite testscenario.Suite, release string, res *result.Result) {
	version, err := argoversion.Parse(release)
	must(t, err)
	for _, scenario := range suite.Scenarios {
		want, err := scenario.ExpectedOn(version)
		must(t, err)
		id := result.ApplicationID(testargocd.Namespace + "/" + scenario.Name)
		got := testscenario.Outcome{ArgoCDSays: applicationOf(res, id).ArgoCDSays, Findings: alarms(findingsOf(res, id))}
		if got.String() != want.String() {
			t.Errorf("%s on %s: %s\ngot  %s\nwant %s", scenario.Name, release, scenario.Story, got, want)
		}
		if coverage := applicationOf(res, id).Coverage; coverage != result.Audited {
			t.Errorf("%s on %s is %s", scenario.Name, release, coverage)
		}
	}
}

func TestUpstreamReportsOnARealArgoCD(t *testing.T) { playAndAudit(t, firstSuite) }

func TestRecordedScenariosEndAsExpected(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join(playedFolder, "*"))
	must(t, err)
	for _, dir := range dirs {
		if version, name, _ := strings.Cut(filepath.Base(dir), "-"); !strings.HasPrefix(name, "random-") {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				assertOutcomes(t, loadSuite(t, name), version, run(t, openPlayed(t, dir).options()))
			})
		}
	}
}
