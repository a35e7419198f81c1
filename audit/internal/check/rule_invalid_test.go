package check_test

import "testing"

func TestRuleInvalid(t *testing.T) {
	runRows(t, []row{
		{
			name: "jq that does not parse", story: web.Ignore("jqPathExpressions: ['.spec.template.spec.containers[*].image']"),
			want: want("rule-invalid medium"), mentions: want(".spec.template.spec.containers[]?.image"),
		},
		{
			name:  "in argocd-cm that breaks every Application",
			story: web.Setting("resource.customizations.ignoreDifferences.all", "jqPathExpressions: ['.spec[']"),
			want:  want("rule-invalid high"),
		},
		{
			name: "jq that fails on an absent list", story: web.Ignore("jqPathExpressions: ['.spec.template.spec.volumes[].name']"),
			want: want("rule-invalid low"), mentions: want("volumes[]?.name"),
		},
		{name: "a pointer with dots", story: web.Ignore("jsonPointers: [spec.replicas]"), want: want("rule-invalid low"), mentions: want("/spec/replicas")},
		{name: "sound jq", story: web.Ignore("jqPathExpressions: ['.spec.template.spec.containers[]?.image']")},
	})
}
