package check_test

import "testing"

func TestRuleOrSemantics(t *testing.T) {
	const manager = "managedFieldsManagers: [example-controller]"
	managed := web.Edit("example-controller", "Deployment", "metadata: {finalizers: [example.com/a]}")
	both := managed.Ignore(manager + ", jsonPointers: [" + imagePointer + "]")
	runRows(t, []row{
		{name: "a manager beside a pointer", story: both, want: want("rule-or-semantics low")},
		{
			name: "the pointer swallows a release", story: both.Commit(newImage),
			want: want("rule-or-semantics medium", "ignored-git-change high Deployment/web containers[web].image in c2"),
		},
		{name: "a manager alone", story: managed.Ignore(manager)},
	})
}
