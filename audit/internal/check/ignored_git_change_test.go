package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestIgnoredGitChange(t *testing.T) {
	image := web.Ignore("jsonPointers: [" + imagePointer + "]")
	runRows(t, []row{
		{
			name: "a release never arrives", story: image.Commit(newImage),
			want: want("ignored-git-change high Deployment/web containers[web].image in c2"), mentions: want("argocd app sync argocd/shop"),
		},
		{
			name:  "a sync that respects the rule does not help",
			story: image.SyncOptions(respect).Commit(newImage).SyncKeeping("Deployment", testapp.Container("image: 'web:1'")),
			want:  want("ignored-git-change high Deployment/web containers[web].image in c2"), mentions: want("kubectl patch"),
		},
		{
			name: "the commit is the one that changed the field", story: image.Commit(newImage).Commit(newImage),
			want: want("ignored-git-change high Deployment/web containers[web].image in c2"),
		},
		{
			name: "with no history, the commit is unknown", story: image.Commit(newImage).WithoutHistory(),
			want: want("ignored-git-change high Deployment/web containers[web].image"),
		},
		{name: "a sync has delivered it", story: image.Commit(newImage).Sync()},
		{
			name:  "a person has rolled it back",
			story: image.Commit(newImage).Sync().Edit("kubectl-set", "Deployment", testapp.Container("image: 'web:1'")),
			want:  want("ignored-cluster-change high Deployment/web containers[web].image by kubectl-set"),
		},
	})
}
