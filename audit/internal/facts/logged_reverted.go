package facts

import (
	"slices"
	"sync"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/triage"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Reverted is one request's change to an object in Git, which has been undone.
type Reverted struct {
	result.Event
	who.Attribution
	// Resource is the object as the change left it, where the log shows that.
	Resource *Resource
	Writer   *Writer
	// Differences have the changed value as live's, and the restored one as Git's. Where Unseen says that the log has
	// no body, the one difference stands for any in the object's spec or data.
	Differences []*Difference
	Unseen      bool
}

func (r *Resource) revertedIn(timeline *auditlog.Timeline) (changes []Reverted) {
	if r.Role != Compared || r.View == nil {
		return nil
	}
	app := r.App
	managed := who.Managed{Git: r.Target.Content, Schema: r.Schema, Since: app.Metadata.CreationTimestamp, Now: app.Now, Healed: app.selfHealedAt}
	for _, episode := range who.NewHistory(timeline, r.Content).Reverted(managed) {
		if change := r.reverted(episode); len(change.Differences) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

func (r *Resource) reverted(episode *who.Episode) Reverted {
	change := Reverted{Event: r.eventOf(episode), Resource: new(*r), Writer: r.writerOf(episode.Request), Unseen: len(episode.Differences) == 0}
	if state, _ := kube.Decode(episode.Request.State); state != nil {
		change.Resource.Content, change.Resource.answers = state, &sync.Map{}
	}
	found := episode.Differences
	if change.Unseen {
		found = []diff.Difference{{Path: diff.Path{{Git: r.Target.Content, Live: r.Content}, {Name: "spec"}}}}
	}
	kept := map[string]bool{}
	for _, one := range found {
		d := &Difference{Difference: one, Resource: change.Resource, Writer: change.Writer}
		if !one.IsWhole() && !change.Unseen {
			d.Owners, d.Covers = []diff.Manager{change.Writer.Manager}, r.View.Covers(one)
			d.Stops, d.InForeignList = d.stops(), d.inForeignList()
			d.Job = d.job()
		}
		if change.Unseen || one.IsWhole() || d.wasDrift() && !r.stillDiffersAt(d) {
			change.Differences, kept[one.Path.String()] = append(change.Differences, d), true
		}
	}
	change.Attribution = episode.Attribute(func(one diff.Difference) bool { return kept[one.Path.String()] })
	return change
}

// wasDrift reports whether an audit would have reported a past difference.
func (d *Difference) wasDrift() bool {
	// It was found against a later state, which has more than Git does.
	againstGit := *d
	if d.Live() != nil && d.ValueIn(d.Resource.Target.Content) == nil {
		againstGit.Kind = diff.OnlyLive
	}
	noise, _ := againstGit.noise()
	return noise == nil && mask.Comparable(kube.String(d.Git()), kube.String(d.Live()))
}

// stillDiffersAt reports whether a present difference is at the same place as a past one, and no less severe.
func (r *Resource) stillDiffersAt(past *Difference) bool {
	return slices.ContainsFunc(r.Differences, func(d *Difference) bool {
		depth := min(len(d.Path), len(past.Path))
		near := d.Noise == nil && d.Path[depth-1].Name == past.Path[depth-1].Name
		return near && d.Path[:depth].String() == past.Path[:depth].String() && d.Severity().AtLeast(past.Severity())
	})
}

// writerOf sorts a request's field manager. Who authenticated settles what its name leaves open.
func (r *Resource) writerOf(request *auditlog.Event) *Writer {
	writer := r.App.writer(who.ManagerOf(request))
	switch {
	case request.ByKubernetes():
		writer.Class = triage.Kubernetes
	case request.ByArgoCDServer(), writer.Class == triage.Unknown && !request.ByProgram():
		writer.Class = triage.Person
	}
	return writer
}

func (r *Resource) eventOf(episode *who.Episode) result.Event {
	event, undo := result.Event{Time: episode.Request.Time(), UndoneAt: episode.UndoneAt}, episode.Undo
	switch {
	case undo == nil:
		event.UndoneBy = result.UndoneByUnknown
	case undo.ByArgoCD() && r.App.selfHealedAt(undo.Time()):
		event.UndoneBy = result.UndoneBySelfHeal
	case undo.ByArgoCD():
		event.UndoneBy = result.UndoneBySync
	case r.writerOf(undo).Class.IsController():
		event.UndoneBy, event.UndoneByUser = result.UndoneByController, undo.Who()
	default:
		event.UndoneBy, event.UndoneByUser = result.UndoneByHand, undo.Who()
	}
	// A dump's time is only the latest that it mentions.
	if event.UndoneAt.Before(event.Time) {
		event.UndoneAt = event.Time
	}
	return event
}

// selfHealedAt reports whether a write of Argo CD's was self-heal's. The status keeps only the latest operation, but
// self-heal syncs single resources, and so is the sync that leaves no entry in the history.
func (a *Application) selfHealedAt(at time.Time) bool {
	during := func(start, end time.Time) bool { return !at.Before(start) && at.Before(end.Add(time.Second)) }
	history, latest, automation := a.Status.History, a.Status.Operation, a.AutoSync()
	switch {
	case slices.ContainsFunc(history, func(sync argocd.Deployment) bool { return during(sync.StartedAt, sync.DeployedAt) }):
		return false
	case during(latest.StartedAt, latest.FinishedAt):
		return latest.Request.Sync.AutoHealAttempts > 0
	case automation == nil || !automation.SelfHeal || len(history) == 0:
		return false
	}
	return during(history[0].DeployedAt, latest.StartedAt)
}
