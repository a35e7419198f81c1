package facts_test

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestEachObjectGetsItsRole(t *testing.T) {
	dropped := func(story testapp.Story) testapp.Story {
		return story.Commit(testapp.Web, testapp.Config).Sync().Commit(testapp.Web).Sync()
	}
	for want, story := range map[facts.Role]testapp.Story{
		facts.Compared:   config,
		facts.Hook:       testapp.Deployed(testapp.With(testapp.Config, testapp.Annotated("hook", "PreSync"))),
		facts.Excluded:   web.Setting("resource.exclusions", "- kinds: [ConfigMap]").Commit(testapp.Web, testapp.Config),
		facts.Extraneous: dropped(testapp.Story{}).OutOfSync("ConfigMap"),
		facts.Abandoned:  dropped(testapp.Story{}.Version("2.14.0")).Version("3.5.1"),
		facts.Untracked:  web.Create("kubectl-create", testapp.Config),
	} {
		var roles []facts.Role
		for _, r := range story.Evidence(t).Resources {
			if r.Key.Kind == "ConfigMap" {
				roles = append(roles, r.Role)
			}
		}
		if len(roles) != 1 || roles[0] != want {
			t.Errorf("the roles are %v, want %d", roles, want)
		}
	}
}

func TestWhatCannotBeComparedIsAGap(t *testing.T) {
	for want, story := range map[string]testapp.Story{
		"not with Git":               config.WithoutGit(),
		"synced to another revision": config.Gathered(func(g *facts.Gathered) { g.ChangedMeanwhile = true }),
		"neither its CRD nor":        testapp.Deployed(testapp.Widget).Unrecorded("Widget", "spec: {color: red}").WithoutManagedFields(),
	} {
		if gaps := story.Evidence(t).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Reason, want) {
			t.Errorf("the gaps are %+v, want one with %q", gaps, want)
		}
	}
	if gaps := config.Evidence(t).Gaps; len(gaps) > 0 {
		t.Errorf("with everything read, the gaps are %+v", gaps)
	}
}

func TestTheWriterIsWhoLastChangedTheField(t *testing.T) {
	story := paintedByHand(config, "red").Edit("kubectl-patch", "ConfigMap", "data: {color: pink}").Edit("kubectl-label", "ConfigMap", "metadata: {labels: {a: b}}")
	if got := differenceAt(t, story, "data.color").WriterName(); got != "kubectl-patch" {
		t.Errorf("the writer is %q", got)
	}
	if got := differenceAt(t, config.Commit(green), "data.color").WriterName(); got != "" {
		t.Errorf("what Argo CD applied has the writer %q", got)
	}
}
