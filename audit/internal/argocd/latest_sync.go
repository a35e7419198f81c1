package argocd

import "encoding/json"

// LatestSync is the operation in the status, or the self-heal that is about to start: asking for a sync clears the
// state of the last one.
func (a *Application) LatestSync() Operation {
	automation := a.Spec.SyncPolicy.Automated
	wasCleared := a.Status.Operation.Phase == "" && len(a.Status.History) > 0
	if !wasCleared || automation == nil || !automation.SelfHeal {
		return a.Status.Operation
	}
	var requested Operation
	if json.Unmarshal(a.Object.JSON(), &requested) == nil && requested.Request.InitiatedBy.Automated {
		return Operation{Phase: "Running", Request: requested.Request}
	}
	return a.Status.Operation
}
