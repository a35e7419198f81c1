package check_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestComparisonError(t *testing.T) {
	const noPath = "Failed to load target state: deploy: app path does not exist"
	runRows(t, []row{
		{
			name: "the path is gone", story: web.CannotCompare(noPath),
			want: want("comparison-error medium"), mentions: want("path is not in the repository"),
		},
		{
			name: "a schema is missing, and no revision", story: web.CannotCompare("unable to resolve parseableType for GroupVersionKind: example.com/v1, Kind=Queue"),
			want: want("comparison-error medium"), mentions: want("restart the application controller"),
		},
		{
			name: "the repository refuses", story: web.CannotCompare("authentication required"),
			want: want("comparison-error medium"), mentions: want("credentials"),
		},
		{
			name:  "the error conceals an edit",
			story: web.Edit("kubectl-set", "Deployment", testapp.Container("image: 'web:2'")).CannotCompare(noPath),
			want:  want("comparison-error medium", "comparison-error high Deployment/web containers[web].image by kubectl-set"),
		},
		{
			name: "a broken rule has its own finding", story: web.Ignore("jqPathExpressions: ['.spec[']").CannotCompare("failed to parse jq"),
			want: want("rule-invalid medium"),
		},
		{name: "a warning is no error", story: web.Status("conditions: [{type: OrphanedResourceWarning, message: 1 orphaned resource}]")},
	})
}
