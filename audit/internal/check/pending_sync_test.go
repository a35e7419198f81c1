package check_test

import "testing"

func TestPendingSync(t *testing.T) {
	waiting := config.Commit(green).OutOfSync("ConfigMap")
	edited := config.Edit("kubectl-edit", "ConfigMap", "data: {color: red}")
	runRows(t, []row{
		{name: "a fresh commit", story: waiting, want: want("pending-sync info ConfigMap/config data.color in c2"), mentions: want("Auto-sync is off")},
		{name: "a commit of two days ago", story: waiting.Wait(2 * day), want: want("pending-sync low ConfigMap/config data.color in c2")},
		{name: "a commit of eight days ago", story: waiting.Wait(8 * day), want: want("pending-sync medium ConfigMap/config data.color in c2")},
		{
			name: "an edit with selfHeal off", story: edited.AutoSync("").OutOfSync("ConfigMap"),
			want: want("pending-sync medium ConfigMap/config data.color by kubectl-edit"), mentions: want("selfHeal is off"),
		},
		{name: "an object that was deleted", story: config.Delete("ConfigMap").OutOfSync("ConfigMap"), want: want("pending-sync medium ConfigMap/config")},
		{
			name:  "an edit that Argo CD has had no time to see",
			story: config.Live().LastCompared().Edit("kubectl-edit", "ConfigMap", "data: {color: red}"),
			want:  want("pending-sync medium ConfigMap/config data.color by kubectl-edit"),
		},
		{name: "a sync has delivered the commit", story: config.Commit(green).Sync()},
		{name: "a sync has undone the edit", story: edited.Sync()},
	})
}
