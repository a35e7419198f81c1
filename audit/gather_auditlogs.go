package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ownCluster is the one that runs Argo CD, and so holds the Applications, where it is no destination.
var ownCluster = &snapshot.Cluster{Name: "in-cluster", Server: "https://kubernetes.default.svc"}

// logSubject is a cluster with the objects whose events are wanted.
type logSubject struct {
	*snapshot.Cluster
	objects map[auditlog.Name]*loggedObject
	// selected says that this run has an Application there, in whichever shard.
	selected bool
	log      *auditlog.ClusterLog
}

type loggedObject struct {
	kind string
	live *kube.Object
}

// logWant is an object of one Application whose events are wanted.
type logWant struct {
	key     kube.Key
	subject *logSubject
}

var errLogTooSlow = errors.New("reading the log took half of the time that the timeout left")

// readAuditLogs gives each Application the timelines of its objects.
func (g *gatherer) readAuditLogs(ctx context.Context) error {
	g.inputs.header.Pseudonyms = g.AuditLogs.Pseudonyms
	if len(g.AuditLogs.allPaths()) == 0 {
		return nil
	}
	// A log that is too long must not cost the audit.
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)/2, errLogTooSlow)
		defer cancel()
	}
	subjects, wants := g.logSubjects()
	if err := g.readLogsOf(ctx, subjects); err != nil {
		return err
	}
	g.each("", g.audited(), func(entry *facts.Entry) {
		operations := auditlog.OperationsOf(entry.Object.Content())
		for _, want := range wants[entry] {
			if log := want.subject.log; log != nil {
				entry.Timelines = append(entry.Timelines, facts.Timeline{Key: want.key, Timeline: *log.Timeline(want.subject.nameOf(want.key), operations)})
			}
		}
	})
	return nil
}

// dropUnusedTimelines leaves for the archive only the events that a finding rests on.
func (g *gatherer) dropUnusedTimelines() {
	for i, entry := range g.entries {
		used := map[kube.Key]bool{}
		for _, finding := range cmp.Or(g.inputs.judged[i], &verdict{}).findings {
			if len(finding.Actors) > 0 || finding.Doubt != nil || finding.Event != nil {
				used[check.KeyOf(finding.Resource)] = true
			}
		}
		entry.Timelines = slices.DeleteFunc(entry.Timelines, func(timeline facts.Timeline) bool { return !used[timeline.Key] })
	}
}

// logSubjects follows the snapshot's clusters, with Argo CD's own at the end where it is not among them.
func (g *gatherer) logSubjects() ([]*logSubject, map[*facts.Entry][]logWant) {
	clusters := g.inputs.snapshot.Clusters
	own := slices.IndexFunc(clusters, func(cluster *snapshot.Cluster) bool { return cluster.Server == ownCluster.Server })
	if own < 0 {
		own, clusters = len(clusters), append(slices.Clip(clusters), ownCluster)
	}
	subjects := make([]*logSubject, len(clusters))
	for i, cluster := range clusters {
		subjects[i] = &logSubject{Cluster: cluster, objects: map[auditlog.Name]*loggedObject{}}
	}
	for _, entry := range g.entries {
		subjects[entry.Cluster].selected = subjects[entry.Cluster].selected || entry.Excluded == ""
	}
	installation := facts.NewInstallation(g.inputs.snapshot, g.settings, g.Policy.tables(), g.entries)
	wants := map[*facts.Entry][]logWant{}
	for _, entry := range g.audited() {
		want := func(subject *logSubject, key kube.Key, live *kube.Object) {
			subject.objects[subject.nameOf(key)] = &loggedObject{key.Kind, live}
			wants[entry] = append(wants[entry], logWant{key, subject})
		}
		objects := installation.ObjectsOf(entry)
		for _, key := range slices.SortedFunc(maps.Keys(objects), kube.Key.Compare) {
			want(subjects[entry.Cluster], key, objects[key])
		}
		// An override is made on the Application itself.
		if _, managesItself := objects[entry.Object.Key()]; !managesItself {
			want(subjects[own], entry.Object.Key(), entry.Object)
		}
	}
	return subjects, wants
}

func (g *gatherer) readLogsOf(ctx context.Context, subjects []*logSubject) error {
	var sharing []*logSubject
	unused := maps.Clone(g.AuditLogs.Clusters)
	for _, subject := range subjects {
		paths := slices.Concat(g.AuditLogs.Clusters[subject.Name], g.AuditLogs.Clusters[subject.Server])
		delete(unused, subject.Name)
		delete(unused, subject.Server)
		switch {
		case !subject.selected && len(subject.objects) == 0:
		case len(paths) == 0:
			sharing = append(sharing, subject)
		case len(subject.objects) > 0:
			if err := g.readLog(ctx, paths, []*logSubject{subject}); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		g.warn("auditLog.clusters names " + name + ", which is no Application's destination, so that log was not read.")
	}
	if len(sharing) == 0 || len(g.AuditLogs.Paths) == 0 {
		return nil
	}
	return g.readLog(ctx, g.AuditLogs.Paths, sharing)
}

// readLog reads some paths once, for all the clusters that they may be of.
func (g *gatherer) readLog(ctx context.Context, paths []string, subjects []*logSubject) error {
	defer g.stage("reading the audit log", 1)()
	query := auditlog.Query{Paths: paths, Stdin: g.Access.Stdin, Kinds: map[auditlog.Name]string{}}
	query.Mask = func(name auditlog.Name, state kube.Content) {
		g.masker.Object(state)
		for _, subject := range subjects {
			g.secrecy.MaskPast(subject.Cluster, kube.Key{Group: name.Group, Kind: query.Kinds[name], Namespace: name.Namespace, Name: name.Name}, state)
		}
	}
	if g.AuditLogs.Pseudonyms {
		query.PseudonymKey = g.MaskKey
	}
	selected := slices.DeleteFunc(slices.Clone(subjects), func(subject *logSubject) bool { return !subject.selected })
	clusters := make([]auditlog.Cluster, len(subjects))
	for i, subject := range subjects {
		for name, object := range subject.objects {
			query.Kinds[name] = object.kind
			// Deleting a namespace deletes what is in it.
			query.Kinds[auditlog.Name{Resource: "namespaces", Name: name.Namespace}] = "Namespace"
		}
		presumed := len(subjects) == 1 || len(selected) == 1 && subject.selected || len(selected) > 1 && subject.Server == ownCluster.Server
		clusters[i] = auditlog.Cluster{Name: subject.Name, Presumed: presumed, Now: g.inputs.snapshot.ControlPlane.Time, Live: subject.live}
	}
	log, err := auditlog.Read(ctx, query)
	if err != nil {
		return err
	}
	for i, part := range log.Split(clusters) {
		if subjects[i].log = part; part != nil {
			g.inputs.header.AuditLogs = append(g.inputs.header.AuditLogs, loggedCluster{part.Coverage, part.Problems})
		}
	}
	return nil
}

// nameOf guesses the resource's name where a dump lacks the kind's definition.
func (s *logSubject) nameOf(key kube.Key) auditlog.Name {
	resource, _ := meta.UnsafeGuessKindToResource(key.GroupKind().WithVersion(""))
	if kind := s.Kind(key.GroupKind()); kind != nil {
		resource.Resource = cmp.Or(kind.Resource, resource.Resource)
	}
	return auditlog.Name{Group: key.Group, Resource: resource.Resource, Namespace: key.Namespace, Name: key.Name}
}

func (s *logSubject) live(name auditlog.Name) *kube.Object {
	if object := s.objects[name]; object != nil {
		return object.live
	}
	return nil
}
