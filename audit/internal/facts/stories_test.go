package facts_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

// Beginnings that many tests share.
var (
	web    = testapp.Deployed(testapp.Web)
	config = testapp.Deployed(testapp.Config)
	green  = testapp.With(testapp.Config, "data: {color: green}")
	// ignoringColor has a rule for the one key of the ConfigMap.
	ignoringColor = config.Rule("kind: ConfigMap, jsonPointers: [/data/color]")
)

func paintedByHand(story testapp.Story, color string) testapp.Story {
	return story.Edit("kubectl-edit", "ConfigMap", "data: {color: "+color+"}")
}

// differenceAt gives the story's difference at a path.
func differenceAt(t *testing.T, story testapp.Story, path string) *facts.Difference {
	t.Helper()
	var others []string
	for _, r := range story.Evidence(t).Resources {
		for _, d := range r.Differences {
			if d.Path.String() == path {
				return d
			}
			others = append(others, d.Path.String())
		}
	}
	t.Fatalf("no difference at %s, but at %q", path, others)
	return nil
}
