package argocd

import "github.com/driftaudit/driftaudit/internal/argoversion"

// DiffMode is how Argo CD predicts the result of an apply.
type DiffMode string

// The three ways. ServerSideApply is the structured-merge diff, which simulates that apply.
const (
	ThreeWay        DiffMode = "three-way"
	ServerSideApply DiffMode = "server-side-apply"
	ServerSideDiff  DiffMode = "server-side-diff"
)

const serverSideOption = "ServerSideApply=true"

// DiffMode gives the mode for a target or, for nil, the Application's own.
func (s *Settings) DiffMode(app *Application, target *Target) DiffMode {
	applyMeansDryRun := argoversion.ServerSideApplyMeansDryRun.In(s.Version)
	asksForDryRun := s.ServerSideDiff || HasOption(app.Object, "compare-options", "ServerSideDiff=true") ||
		(applyMeansDryRun && app.SyncOption(serverSideOption))
	switch {
	case asksForDryRun && !HasOption(app.Object, "compare-options", "ServerSideDiff=false"):
		return ServerSideDiff
	case !applyMeansDryRun && (app.SyncOption(serverSideOption) || target.HasOption(serverSideOption)):
		return ServerSideApply
	}
	return ThreeWay
}
