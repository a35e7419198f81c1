package facts

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/jq"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Application is the evidence on one Application. Examine builds it, and nothing changes it afterwards.
type Application struct {
	*argocd.Application
	Settings *argocd.Settings
	Cluster  Destination
	// Now is the snapshot's time. Live says that the run read API servers, and not files.
	Now  time.Time
	Live bool
	// OtherShard says that another shard audits it.
	OtherShard bool
	// Rendered is false where it is compared with what Argo CD last applied, and not with Git.
	Rendered bool
	// StandIn is such as "Kustomize 5.8.1 in place of the plugin NAME" where the config maps a plugin, and else empty.
	StandIn string
	// RendersNothing says that its sources hold no object.
	RendersNothing bool
	// Frozen says why Argo CD's sync status is old, or is empty.
	Frozen string
	// StatusChanged says that Argo CD's sync status changed while the cluster was read.
	StatusChanged bool
	// WindowClosed says that the project's sync windows forbid an automated sync now.
	WindowClosed bool
	// OwnRules are in the Application; AllRules adds those of argocd-cm.
	OwnRules, AllRules []*argocd.Rule
	// JQ evaluates their expressions.
	JQ *jq.Answers

	Resources []*Resource
	Gaps      []result.Gap
	// Disputed are the objects that only one of our render and Argo CD's has, at the same revision.
	Disputed []kube.Key
	// Missed are the objects that directory.include leaves out by a slip, and that no Application has.
	Missed []MissedObject
	// MissedHeads are the revisions that a frozen Application should have moved to.
	MissedHeads []result.Commit

	logged

	// IsAudited reports whether an object is itself an Application, with findings of its own.
	IsAudited func(kube.Key) bool

	// undecided are objects that are among the Resources, or not, according to their history.
	undecided []kube.Key
	// renderCanVary says that a template could give another value on a second render.
	renderCanVary bool
	tables        *triage.Tables
	groundwork
}

// Destination is what a check may know of the Application's cluster.
type Destination struct {
	Name, Server string
	// SkipReconcile says that its cluster Secret tells Argo CD to leave it alone.
	SkipReconcile bool
	// NoManagedFields says that the dump was made without --show-managed-fields.
	NoManagedFields bool
	// Serves reports whether the cluster is known to have a kind.
	Serves func(schema.GroupKind) bool
}

// Gap records what could not be compared: an object, a kind where the key has no name, or with no key everything.
func (a *Application) Gap(key kube.Key, reason string) result.Gap {
	return result.Gap{
		Application: result.ApplicationID(a.ID()), Cluster: a.Cluster.Name,
		Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Reason: reason,
	}
}

// HasFreshVerdict reports whether Argo CD's status describes the same Git and cluster that we see.
func (a *Application) HasFreshVerdict() bool {
	compared := a.Status.Verdict() != argocd.Unknown && a.Frozen == ""
	return compared && !a.Status.Operation.Running() && !a.StatusChanged
}

// SyncedThisRevision reports whether the latest sync was of the revisions and sources that are compared.
func (a *Application) SyncedThisRevision() bool {
	attempt := a.Status.Operation
	if attempt.Request.Sync.DryRun || attempt.Phase == "" {
		return false
	}
	sources, _ := a.Compared()
	sameSources := len(attempt.Result.AllSources()) == 0 || argocd.SameSources(attempt.Result.AllSources(), sources)
	return sameSources && slices.Equal(attempt.Result.AllRevisions(), a.Status.Sync.AllRevisions())
}

// Stamp writes a time for people.
func Stamp(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }
