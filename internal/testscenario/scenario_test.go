package testscenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/argoversion"
)

func loadOne(t *testing.T, text string) (Suite, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir)
}

func TestAScenarioKeepsItsTypesAndChangesByRelease(t *testing.T) {
	suite, err := loadOne(t, `steps: [{inGit: Deployment/web, patch: {spec: {replicas: 4, paused: true, tag: "1"}}}]
expect: {argocdSays: OutOfSync}
since: [{releases: [3.3.13, 3.4.5], expect: {argocdSays: Synced}}]`)
	if err != nil {
		t.Fatal(err)
	}
	scenario := suite.Scenarios[0]
	if got, want := encode(scenario.Steps[0].Patch), `{"spec":{"paused":true,"replicas":4,"tag":"1"}}`; got != want {
		t.Errorf("the patch is %s, want %s", got, want)
	}
	for version, want := range map[argoversion.Version]string{{3, 3, 13}: "Synced", {3, 4, 3}: "OutOfSync", {3, 6, 0}: "Synced"} {
		if got, err := scenario.ExpectedOn(version); err != nil || got.ArgoCDSays != want {
			t.Errorf("on %s: %s, %v; want %s", version, got, err, want)
		}
	}
}

func TestAFaultyScenarioIsNamed(t *testing.T) {
	const expect = "\nexpect: {argocdSays: Synced}"
	for text, want := range map[string]string{
		"steps: [{sync: {}}]":                                   "needs steps and expect.argocdSays",
		"steps: [{sync: {}}, {sync: }]" + expect:                "step 2: it needs exactly one of",
		"steps: [{inGit: Secret/a}]" + expect:                   "go with patch or delete",
		"steps: [{synk: {}}]" + expect:                          `unknown field "synk"`,
		"steps: [{sync: {}, subresource: status}]" + expect:     "subresource goes with inCluster",
		"steps: [{sync: {}}]\nsince: [{releases: []}]" + expect: "has no releases",
	} {
		if _, err := loadOne(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "shop.yaml") {
			t.Errorf("%s: %v, want %q and the file's name", text, err, want)
		}
	}
}

func TestASeedDecidesTheRandomScenarios(t *testing.T) {
	generated := func(seed uint64) string {
		suite := Random(seed, 5)
		for _, scenario := range suite.Scenarios {
			for _, step := range scenario.Steps {
				if err := step.check(); err != nil {
					t.Errorf("seed %d, %s: %v", seed, scenario.Name, err)
				}
			}
		}
		return encode(suite) + encode(suite.Scenarios)
	}
	if first, again, other := generated(1), generated(1), generated(4); first != again || first == other {
		t.Error("the scenarios do not follow from the seed alone")
	}
}
