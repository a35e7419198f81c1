package facts

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// minStaleAge keeps a busy controller's queue from being called a stall.
const minStaleAge = 30 * time.Minute

// examiner builds the evidence on one Application. It alone sees the whole installation.
type examiner struct {
	installation *Installation
	entry        *Entry
	cluster      *Cluster
	app          *Application

	statuses map[kube.Key]argocd.ResourceStatus
	// rendered holds the keys of the objects in Git.
	rendered map[kube.Key]bool
	earlier  groundwork
}

// Examine compares one Application's objects. One that failed or is not audited here gets no resources.
func (in *Installation) Examine(entry *Entry) *Application { return in.examine(entry, groundwork{}) }

func (in *Installation) examine(entry *Entry, earlier groundwork) *Application {
	e := &examiner{installation: in, entry: entry, cluster: in.Clusters[entry.Cluster], earlier: earlier}
	e.app = e.describe()
	e.app.MissedHeads, e.app.Missed = e.missedHeads(), e.missedByInclude()
	switch {
	case entry.Excluded != "" || entry.OtherShard || entry.Failed != "":
	case !entry.Stop.IsZero():
	case entry.ChangedMeanwhile:
		e.addGap(kube.Key{}, "it was synced to another revision, or deleted, while the cluster was being read")
	default:
		e.compareAll()
		e.app.logged = e.readTimelines()
	}
	return e.app
}

func (e *examiner) describe() *Application {
	in, entry, cluster := e.installation, e.entry, e.cluster
	rules := entry.Rules()
	return &Application{
		Application: entry.Application, Settings: in.Settings, Now: in.Now, Live: in.Live, tables: in.Tables,
		Cluster: Destination{
			Name: cluster.Name, Server: cluster.Server, SkipReconcile: cluster.SkipReconcile, NoManagedFields: cluster.NoManagedFields,
			Serves: func(kind schema.GroupKind) bool { return cluster.Kind(kind) != nil },
		},
		IsAudited:      in.audits,
		OtherShard:     entry.OtherShard,
		Rendered:       entry.Render != nil,
		StandIn:        entry.Render.standIn(),
		RendersNothing: entry.Render != nil && len(entry.Render.Manifests) == 0,
		renderCanVary:  entry.Render != nil && entry.Render.canVary(),
		Frozen:         e.whyFrozen(),
		StatusChanged:  entry.StatusChanged,
		WindowClosed:   in.projects[entry.Spec.Project].BlocksSync(entry.Application, in.Now),
		OwnRules:       rules, AllRules: slices.Concat(rules, in.Settings.Rules), JQ: entry.JQ,
		groundwork: groundwork{resources: map[kube.Key]*Resource{}},
	}
}

func (e *examiner) compareAll() {
	e.statuses = map[kube.Key]argocd.ResourceStatus{}
	for status := range e.entry.Status.Resources.All() {
		e.statuses[status.Key] = status
	}
	if e.entry.Render == nil {
		e.addGap(kube.Key{}, e.entry.Unrendered+"; it was compared with what Argo CD last applied, not with Git")
		e.addLastApplied()
	} else {
		e.addTargets()
	}
	e.addLiveOnly()
	e.addManagedNamespace()
	e.app.Disputed = e.disputed()
}

func (e *examiner) addGap(key kube.Key, reason string) {
	if gap := e.app.Gap(key, reason); !slices.Contains(e.app.Gaps, gap) {
		e.app.Gaps = append(e.app.Gaps, gap)
	}
}

// targetsOf makes manifests ready for comparison, as Argo CD does.
func (e *examiner) targetsOf(manifests []argocd.Manifest) []*argocd.Target {
	return e.app.Settings.Targets(e.app.Application, manifests, ScopeIn(e.cluster.Cluster, e.entry.Render))
}

func (e *examiner) whyFrozen() string {
	compared, every := e.entry.Status.ReconciledAt, e.installation.Settings.PollEvery
	overdue := every > 0 && !compared.IsZero() && e.installation.Now.Sub(compared) > max(10*every, minStaleAge)
	switch {
	case e.entry.SkipsReconcile():
		return "the annotation argocd.argoproj.io/skip-reconcile on the Application has frozen its status"
	case e.cluster.SkipReconcile:
		return "the annotation argocd.argoproj.io/skip-reconcile on the cluster's Secret has frozen its status"
	case overdue:
		return fmt.Sprintf("the controller last compared it at %s, and should do so every %s", Stamp(compared), every)
	}
	return ""
}

func (e *examiner) missedHeads() []result.Commit {
	if !e.app.mayHaveMissedCommits() {
		return nil
	}
	var missed []result.Commit
	for i, source := range e.entry.Render.Sources[:min(len(e.entry.Render.Sources), len(e.entry.Heads))] {
		if head := e.entry.Heads[i]; head.SHA != "" && head.SHA != source.Revision {
			missed = append(missed, head)
		}
	}
	return missed
}

func (e *examiner) missedByInclude() []MissedObject {
	if e.entry.Render == nil {
		return nil
	}
	var unclaimed []MissedObject
	for _, missed := range e.entry.Render.Missed {
		if missed.Key = e.app.Place(missed.Key, ScopeIn(e.cluster.Cluster, e.entry.Render)); !e.cluster.Claimed(missed.Key) {
			unclaimed = append(unclaimed, missed)
		}
	}
	return unclaimed
}

func (e *examiner) disputed() []kube.Key {
	if !e.app.Rendered || !e.app.HasFreshVerdict() {
		return nil
	}
	var keys []kube.Key
	examined := map[kube.Key]bool{}
	for _, r := range e.app.Resources {
		if examined[r.Key] = true; r.Target != nil && r.Live != nil && r.RenderedDifferently() {
			keys = append(keys, r.Key)
		}
	}
	for status := range e.app.Status.Resources.All() {
		if status.InGit() && !e.rendered[status.Key] && !examined[status.Key] {
			keys = append(keys, status.Key)
		}
	}
	return keys
}
