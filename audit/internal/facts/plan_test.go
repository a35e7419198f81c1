package facts_test

import (
	"slices"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestThePlanAsksOnlyForWhatWouldTellSomething(t *testing.T) {
	frozen := config.App(testapp.Annotated("skip-reconcile", "true"))
	for _, test := range []struct {
		name                string
		story               testapp.Story
		history             []string
		secondRender, heads bool
	}{
		{name: "nothing differs", story: config},
		{name: "a known writer added a field", story: config.Edit("kubectl-edit", "ConfigMap", "data: {size: large}")},
		{name: "last-applied shows an edit", story: paintedByHand(config, "red").OutOfSync("ConfigMap")},
		{name: "Git was not read", story: config.Commit(green).WithoutGit()},
		{
			name: "one of two objects changed in Git", history: []string{"config"},
			story: testapp.Deployed(testapp.Web, testapp.Config).Commit(testapp.Web, green).OutOfSync("ConfigMap"),
		},
		{name: "a rule hides a change in Git", story: ignoringColor.Commit(green), history: []string{"config"}},
		{name: "a chart differs", story: config.Commit(green).RendersAgainAs(green).OutOfSync("ConfigMap"), history: []string{"config"}, secondRender: true},
		{name: "a chart does not differ", story: config.RendersAgainAs(testapp.Config)},
		{name: "a frozen Application, live", story: frozen.Live(), heads: true},
		{name: "a frozen Application, from files", story: frozen},
	} {
		t.Run(test.name, func(t *testing.T) {
			plan := test.story.Tell(t).Plan
			var history []string
			for _, key := range plan.History {
				history = append(history, key.Name)
			}
			if !slices.Equal(history, test.history) || plan.SecondRender != test.secondRender || plan.Heads != test.heads {
				t.Errorf("the plan is %+v", plan)
			}
		})
	}
}

func TestOlderCommitsAreNeededUntilOneExplainsAHiddenChange(t *testing.T) {
	swallowed := ignoringColor.Commit(green)
	if facts.NeedsOlderCommits(swallowed.Evidence(t)) {
		t.Error("history has the commit, and more is asked for")
	}
	onlyNewest := func(g *facts.Gathered) {
		if g.History != nil {
			g.History.Commits = g.History.Commits[:1]
		}
	}
	if !facts.NeedsOlderCommits(swallowed.Gathered(onlyNewest).Evidence(t)) {
		t.Error("history ends before the commit, and no more is asked for")
	}
}

func TestExaminingAndPlanningLeaveWhatWasGatheredAsItIs(t *testing.T) {
	told := ignoringColor.Commit(green, testapp.Web).RendersAgainAs(green).OutOfSync("Deployment").Tell(t)
	before := testapp.Fingerprint(told.Installation)
	app := told.Installation.Examine(told.Entry)
	evidence := testapp.Fingerprint(app)
	facts.PlanFor(app)
	facts.NeedsOlderCommits(app)
	if testapp.Fingerprint(told.Installation) != before || testapp.Fingerprint(app) != evidence {
		t.Error("they changed")
	}

	app.Resources[0].Differences[0].Shown = true
	if testapp.Fingerprint(app) == evidence {
		t.Error("the fingerprint misses a change")
	}
}
