package facts

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// minStaleAge keeps a busy controller's queue from being called a stall.
const minStaleAge = 30 * time.Minute

// Application is one Application, examined. It is not safe for concurrent use.
type Application struct {
	*Entry
	*Installation
	Cluster *Cluster
	// OwnRules are in the Application; AllRules adds those of argocd-cm.
	OwnRules, AllRules []*argocd.Rule
	Resources          []*Resource
	Gaps               []result.Gap
	Wants              Wants

	verdicts     map[kube.Key]argocd.ResourceStatus
	secondRender map[kube.Key]kube.Content
	history      *history
}

// Examine compares one Application's objects. One that failed or is not audited here gets no resources.
func (in *Installation) Examine(entry *Entry) *Application {
	a := &Application{Entry: entry, Installation: in, OwnRules: entry.Rules(), verdicts: map[kube.Key]argocd.ResourceStatus{}}
	a.AllRules = slices.Concat(a.OwnRules, in.Settings.Rules)
	for _, verdict := range entry.Status.Resources {
		a.verdicts[verdict.Key] = verdict
	}
	a.Cluster = in.Clusters[entry.Cluster]
	switch {
	case entry.Excluded != "" || entry.OtherShard || entry.Failed != "":
		return a
	case entry.ChangedMeanwhile:
		a.AddGap(kube.Key{}, "it was synced to another revision, or deleted, while the cluster was being read")
		return a
	case entry.Render == nil:
		a.AddGap(kube.Key{}, entry.Unrendered+"; it was compared with what Argo CD last applied, not with Git")
		a.addLastApplied()
	default:
		a.addTargets()
	}
	a.addLiveOnly()
	a.addManagedNamespace()
	return a
}

// AddGap records what could not be compared: an object, a kind where the key has no name, or with no key everything.
func (a *Application) AddGap(key kube.Key, reason string) {
	gap := result.Gap{
		Application: result.ApplicationID(a.ID()), Cluster: a.Cluster.Name,
		Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Reason: reason,
	}
	if !slices.Contains(a.Gaps, gap) {
		a.Gaps = append(a.Gaps, gap)
	}
}

// Frozen says why Argo CD's verdict is old, or gives "".
func (a *Application) Frozen() string {
	age := a.Now.Sub(a.Status.ReconciledAt)
	switch {
	case a.SkipsReconcile():
		return "the annotation argocd.argoproj.io/skip-reconcile on the Application has frozen its status"
	case a.Cluster.SkipReconcile:
		return "the annotation argocd.argoproj.io/skip-reconcile on the cluster's Secret has frozen its status"
	case a.Settings.PollEvery > 0 && !a.Status.ReconciledAt.IsZero() && age > max(10*a.Settings.PollEvery, minStaleAge):
		return fmt.Sprintf("the controller last compared it at %s, and should do so every %s", Stamp(a.Status.ReconciledAt), a.Settings.PollEvery)
	}
	return ""
}

// HasFreshVerdict reports whether Argo CD's status describes the same Git and cluster that we see.
func (a *Application) HasFreshVerdict() bool {
	return a.Status.Verdict() != argocd.Unknown && a.Frozen() == "" && !a.Status.Operation.Running() && !a.Unsettled
}

// SyncedThisRevision reports whether the latest sync was of the revisions and sources that are compared.
func (a *Application) SyncedThisRevision() bool {
	attempt := a.Status.Operation
	sources, _ := a.Compared()
	return !attempt.Request.Sync.DryRun && attempt.Phase != "" &&
		slices.Equal(attempt.Result.AllRevisions(), a.Status.Sync.AllRevisions()) &&
		(len(attempt.Result.AllSources()) == 0 || argocd.SameSources(attempt.Result.AllSources(), sources))
}

// WindowClosed reports whether the project's sync windows forbid an automated sync now.
func (a *Application) WindowClosed() bool {
	return a.projects[a.Spec.Project].BlocksSync(a.Application, a.Now)
}

// MissedHeads gives the revisions that a frozen Application should have moved to. Only a live run looks them up, as
// Git has moved on since any old snapshot.
func (a *Application) MissedHeads() []result.Commit {
	if !a.Live || a.Render == nil || a.Frozen() == "" {
		return nil
	}
	a.Wants.Heads = a.Heads == nil
	var missed []result.Commit
	for i, head := range a.Heads {
		if i < len(a.Render.Sources) && head.SHA != "" && head.SHA != a.Render.Sources[i].Revision {
			missed = append(missed, head)
		}
	}
	return missed
}

// Stamp writes a time for people.
func Stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }
