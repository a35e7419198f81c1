package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestRuleMatchesNothing(t *testing.T) {
	const replicas = "jsonPointers: [/spec/replicas]"
	annotated := testapp.Deployed(webWith("metadata: {annotations: {example.com/team: a}}"))
	runRows(t, []row{
		{
			name: "an apiVersion for a group", story: web.Rule("group: apps/v1, kind: Deployment, " + replicas),
			want: want("rule-matches-nothing low"), mentions: want(`should be "apps"`),
		},
		{
			name: "a kind in the plural", story: web.Rule("group: apps, kind: Deployments, " + replicas),
			want: want("rule-matches-nothing low"), mentions: want(`should be "Deployment"`),
		},
		{name: "a glob for a name", story: web.Ignore("name: 'w*', " + replicas), want: want("rule-matches-nothing low"), mentions: want("takes no glob")},
		{
			name: "a slash that is not escaped", story: annotated.Ignore("jsonPointers: [/metadata/annotations/example.com/team]"),
			want: want("rule-matches-nothing low"), mentions: want("example.com~1team"),
		},
		{
			name: "a misspelt field", story: web.Ignore("jsonPointers: [/spec/replica]"),
			want: want("rule-matches-nothing low"), mentions: want("should be /spec/replicas"),
		},
		{
			name:  "a misspelt manager",
			story: web.Edit("rollouts-controller", "Deployment", "metadata: {finalizers: [example.com/a]}").Ignore("managedFieldsManagers: [rollout-controller]"),
			want:  want("rule-matches-nothing low"), mentions: want("should be rollouts-controller"),
		},
		{
			name: "a rule for a kind that is not there is only unused", story: web.Rule("group: apps, kind: StatefulSet, " + replicas),
			want: want("rule-matches-nothing info"),
		},
		{name: "a rule that matches", story: web.Ignore(replicas)},
		{
			name: "its resource has yet to be made", story: config.Commit(testapp.Config, testapp.Web).Ignore(replicas).OutOfSync("Deployment"),
			want: want("pending-sync info Deployment/web in c2"),
		},
	})
}
