package facts_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestWhatWasNotFetchedIsUnknown(t *testing.T) {
	waiting := config.Commit(green).OutOfSync("ConfigMap")
	ofAnotherObject := func(g *facts.Gathered) {
		if g.History != nil {
			g.History.Objects = []kube.Key{{Kind: "ConfigMap", Name: "other"}}
		}
	}
	noSecondRender := func(g *facts.Gathered) { g.SecondRender = nil }
	liveWasInGit, unstable := (*facts.Difference).LiveWasInGit, (*facts.Difference).Unstable
	for _, test := range []struct {
		name     string
		story    testapp.Story
		question func(*facts.Difference) facts.Answer
		want     facts.Answer
	}{
		{"an earlier revision has the live value", waiting, liveWasInGit, facts.Yes},
		{"no revision has it", paintedByHand(waiting, "red"), liveWasInGit, facts.No},
		{"history was not fetched", waiting.WithoutHistory(), liveWasInGit, facts.Unknown},
		{"history was fetched for another object", waiting.Gathered(ofAnotherObject), liveWasInGit, facts.Unknown},
		{"a second render differs", waiting.RendersAgainAs(testapp.Config), unstable, facts.Yes},
		{"a second render agrees", waiting.RendersAgainAs(green), unstable, facts.No},
		{"plain files cannot vary", waiting, unstable, facts.No},
		{"the second render failed", waiting.RendersAgainAs(green).Gathered(noSecondRender), unstable, facts.Unknown},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := test.question(differenceAt(t, test.story, "data.color")); got != test.want {
				t.Errorf("the answer is %d, want %d", got, test.want)
			}
		})
	}
}

func TestTheCommitIsTheOneThatGaveGitItsValue(t *testing.T) {
	larger := testapp.With(green, "data: {size: large}")
	for want, story := range map[string]testapp.Story{
		"c2": config.Commit(green).Commit(larger),
		"c4": config.Commit(green).Commit(testapp.Config).Commit(green),
		"":   config.Commit(green).WithoutHistory(),
	} {
		got := ""
		if commit := differenceAt(t, story.OutOfSync("ConfigMap"), "data.color").Commit(); commit != nil {
			got = commit.SHA
		}
		if got != want {
			t.Errorf("the commit is %q, want %q", got, want)
		}
	}
}
