package facts

import (
	"maps"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/who"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Timeline is what an audit log has of one of an Application's objects, or of the Application itself.
type Timeline struct {
	Key kube.Key `json:"key"`
	auditlog.Timeline
}

// ObjectsOf gives the objects that an Application's findings can be about, with nil for one that is absent.
func (in *Installation) ObjectsOf(entry *Entry) map[kube.Key]*kube.Object {
	c, objects := in.Clusters[entry.Cluster], map[kube.Key]*kube.Object{}
	for _, object := range c.tracked[entry] {
		if !object.Owned {
			objects[object.Key()] = object
		}
	}
	for _, found := range c.unclaimed[entry] {
		objects[found.object.Key()] = found.object
	}
	for status := range entry.Status.Resources.All() {
		objects[status.Key] = c.Get(status.Key, status.Version)
	}
	if entry.Render != nil {
		for _, manifest := range entry.Render.Manifests {
			key := entry.Place(manifest.Object.Key(), ScopeIn(c.Cluster, entry.Render))
			objects[key] = c.Get(key, manifest.Object.Version())
		}
	}
	if entry.Spec.SyncPolicy.ManagedNamespaceMetadata != nil {
		key := kube.Key{Kind: "Namespace", Name: entry.Spec.Destination.Namespace}
		objects[key] = c.Get(key, "v1")
	}
	maps.DeleteFunc(objects, func(key kube.Key, _ *kube.Object) bool { return key.Name == "" })
	return objects
}

// logged is the evidence from audit logs.
type logged struct {
	timelines map[kube.Key]*auditlog.Timeline
	// Reverted holds the changes that came and went, each object's from the oldest on.
	Reverted []Reverted
}

// readTimelines comes last, as it weighs past changes against what differs now.
func (e *examiner) readTimelines() logged {
	read := logged{timelines: map[kube.Key]*auditlog.Timeline{}}
	for _, timeline := range e.entry.Timelines {
		read.timelines[timeline.Key] = &timeline.Timeline
	}
	for _, r := range e.app.Resources {
		if timeline := read.timelines[r.Key]; timeline != nil && timeline.HasOutsideWrites() {
			read.Reverted = append(read.Reverted, r.revertedIn(timeline)...)
		}
	}
	return read
}

// HasTimeline reports whether an audit log was read for the object.
func (a *Application) HasTimeline(key kube.Key) bool { return a.timelines[key] != nil }

// Who says whom the audit log names for some differences of an object. With no log it is the zero value.
func (a *Application) Who(key kube.Key, live kube.Content, differences []diff.Difference) who.Attribution {
	if !a.HasTimeline(key) || len(differences) == 0 {
		return who.Attribution{}
	}
	return who.NewHistory(a.timelines[key], live).Attribute(differences)
}

// MayHaveActor is false for what came from Git or from admission, for which the last user to write is not to blame.
// It is false for an autoscaler's count too, whose thousands of writes would be archived for nothing.
func (d *Difference) MayHaveActor() bool {
	r := d.Resource
	switch {
	case d.Autoscaled() && d.Severity() == result.Info:
		return false
	case d.Live() == nil:
		return d.WasApplied()
	case d.IsWhole():
		return r.Role == Untracked || d.Writer != nil
	case d.Writer == nil && len(r.Managers) > 0:
		// Scaling to zero leaves the field with no owner.
		return len(d.Owners) == 0 && d.Path.Under("spec", "replicas")
	case d.Ignored():
		return d.HiddenOrigin() != InGit
	case d.Kind == diff.OnlyLive && d.ValueIn(r.applied) == nil:
		return true
	}
	return d.WasApplied() || !d.LiveIsAsApplied() && d.LiveWasInGit() != Yes
}
