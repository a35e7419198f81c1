package facts

import (
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
)

// assume makes up for evidence that the run lacks, managedFields or Git, from Argo CD's verdict and rules.
func (d *Difference) assume() {
	switch r := d.Resource; {
	case len(d.Covers) > 0:
	case len(r.Managers) == 0:
		d.assumeWithoutManagers()
	case d.GitMaySetIt():
		for _, rule := range r.View.Rules {
			if rule.Trusts(d.WriterName()) {
				d.Covers = append(d.Covers, argocd.Cover{Rule: rule, Entry: d.WriterName(), ByManager: true})
			}
		}
	}
}

func (d *Difference) assumeWithoutManagers() {
	r := d.Resource
	switch {
	case r.Says() == argocd.Synced && d.Visibility == argocd.Seen && r.App.Frozen() == "":
		// Where Argo CD says Synced to a changed value, under a rule by manager, that rule is why.
		for _, rule := range r.View.Rules {
			if len(rule.Managers) > 0 && !rule.ManagersUnread {
				d.Covers = append(d.Covers, argocd.Cover{Rule: rule, Entry: strings.Join(rule.Managers, " or "), ByManager: true})
			}
		}
	case r.Says() == argocd.OutOfSync && r.Role == Compared && d.Kind == diff.OnlyLive && d.Nature == diff.RealChange && r.View.AppliesServerSide():
		// What Git has dropped since the latest sync is still Argo CD's own, so the next one removes it.
		if d.LiveWasInGit() && !d.Arrived() {
			d.Visibility = argocd.Seen
		}
	}
}

// GitMaySetIt is true where, with no render, a value that seems added may have been changed: a server-side apply keeps
// no record of a field that another writer has taken over.
func (d *Difference) GitMaySetIt() bool {
	return d.Resource.App.Render == nil && d.Kind == diff.OnlyLive && d.Writer != nil && d.Resource.View.AppliesServerSide()
}
