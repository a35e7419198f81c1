package facts

import (
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

// assumedCovers makes up for evidence that the run lacks, managedFields or Git, from Argo CD's verdict and rules.
func (d *Difference) assumedCovers() []argocd.Cover {
	r := d.Resource
	// Where Argo CD says Synced to a changed value, under a rule by manager, that rule is why.
	hiddenByUnknownManager := len(r.Managers) == 0 && r.SyncStatus() == argocd.Synced && d.Visibility == argocd.Seen
	var covers []argocd.Cover
	for _, rule := range r.View.Rules {
		hasManagers := len(rule.Managers) > 0 && !rule.ManagersUnread
		switch {
		case hiddenByUnknownManager && hasManagers && r.App.Frozen == "":
			covers = append(covers, argocd.Cover{Rule: rule, Entry: strings.Join(rule.Managers, " or "), ByManager: true})
		case d.GitMaySetIt() && rule.Trusts(d.WriterName()):
			covers = append(covers, argocd.Cover{Rule: rule, Entry: d.WriterName(), ByManager: true})
		}
	}
	return covers
}

// assumedVisibility stands in for managedFields after a server-side apply: what Git has dropped since the latest sync
// is still Argo CD's own, so the next one removes it.
func (d *Difference) assumedVisibility() argocd.Visibility {
	r := d.Resource
	ownerUnknown := len(r.Managers) == 0 && r.View.AppliesServerSide()
	outOfSync := r.Role == Compared && r.SyncStatus() == argocd.OutOfSync
	added := d.Kind == diff.OnlyLive && d.Nature == diff.RealChange
	if !ownerUnknown || !outOfSync || !added {
		return d.Visibility
	}
	if d.LiveWasInGit() == Yes && !d.WasApplied() {
		return argocd.Seen
	}
	return d.Visibility
}

// GitMaySetIt is true where, with no render, a value that seems added may have been changed: a server-side apply keeps
// no record of a field that another writer has taken over.
func (d *Difference) GitMaySetIt() bool {
	addedByAnother := d.Kind == diff.OnlyLive && d.Writer != nil
	return addedByAnother && !d.Resource.App.Rendered && d.Resource.View.AppliesServerSide()
}
