package check

import (
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
)

// forbiddenResources need no difference: Argo CD does not see the live object, however well it matches Git.
func forbiddenResources(app *facts.Application) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		if r.Forbidden() {
			findings = append(findings, describeForbidden(r))
		}
	}
	return findings
}

func describeForbidden(r *facts.Resource) Finding {
	project, what := r.App.Spec.Project, r.Key.GroupKind().String()
	change := "Add %s to %s of the AppProject %s"
	switch {
	case r.ForbiddenBy == argocd.DestinationsField:
		what = "the namespace " + r.Key.Namespace
	case strings.HasSuffix(r.ForbiddenBy, "Blacklist"):
		change = "Take %s out of %s of the AppProject %s"
	}
	return Finding{
		Severity: result.Medium, Resource: resourceOf(r),
		Summary: fmt.Sprintf("%s %s cannot be applied: the project %s does not permit %s (%s).", r.Key.Kind, r.Key.Name, project, what, r.ForbiddenBy),
		Why:     "Argo CD does not look at an object that the project forbids, so it stays OutOfSync, and it refuses every sync that includes the object.",
		Cause:   "Syncs fail: the project does not permit it",
		Fix: fix.Fix{
			Text:    fmt.Sprintf(change, what, r.ForbiddenBy, project) + ", or move the manifest to an Application whose project permits it.",
			Warning: "The project's limits hold for all its Applications, and may come from a global project. Ask whoever set them.",
		},
	}
}
