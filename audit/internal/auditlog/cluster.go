package auditlog

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Cluster is one that a log may be of.
type Cluster struct {
	Name string
	// Presumed says that a log with no evidence of whose it is belongs to this cluster.
	Presumed bool
	// Live gives an object as it was at Now, or nil.
	Live func(Name) *kube.Object
	Now  time.Time
}

// ClusterLog is one cluster's part of a Log.
type ClusterLog struct {
	Coverage result.AuditLog
	// Problems name what could not be read.
	Problems []string

	cluster    Cluster
	parts      []*clusterTally
	pseudonyms pseudonyms
	// gaps are the holes, and the moments at which a write to any object may have been lost.
	gaps []result.Period
}

// Split gives each cluster its part, or nil. Clusters have objects of the same names, so another's entries would name
// the wrong people: the objects' UIDs decide, and then the names in the envelopes.
func (l *Log) Split(clusters []Cluster) []*ClusterLog {
	names := l.clusterNames()
	claims := make([][]claim, len(clusters))
	taken := map[string]bool{}
	for i, cluster := range clusters {
		for _, name := range names {
			c := claimOn(cluster, name, l.clusters[name])
			claims[i], taken[name] = append(claims[i], c), taken[name] || c.proven()
		}
	}
	split := make([]*ClusterLog, len(clusters))
	for i, cluster := range clusters {
		if chosen := choose(claims[i], cluster.Presumed, taken); len(chosen) > 0 {
			split[i] = l.part(cluster, chosen)
		}
	}
	presumed := slices.IndexFunc(clusters, func(c Cluster) bool { return c.Presumed })
	if slices.ContainsFunc(split, func(part *ClusterLog) bool { return part != nil }) {
		return split
	}
	// Nothing was used, and somebody must say so.
	at := max(presumed, 0)
	split[at] = l.part(clusters[at], nil)
	if len(names) > 0 {
		split[at].Problems = append(split[at].Problems, whyUnused(claims[at]))
	}
	return split
}

func (l *Log) part(cluster Cluster, names []string) *ClusterLog {
	c := &ClusterLog{cluster: cluster, pseudonyms: l.pseudonyms, Problems: l.problems(), Coverage: result.AuditLog{
		Cluster: cluster.Name, Sources: l.sources, Unreadable: l.unreadable, OtherFiles: l.otherFiles,
	}}
	covered := minutes{}
	for _, name := range names {
		c.parts = append(c.parts, l.clusters[name])
		c.Coverage.Entries += l.clusters[name].entries
		covered.merge(l.clusters[name].minutes)
	}
	whole, holes := covered.span()
	c.Coverage.From, c.Coverage.To, c.Coverage.Holes, c.gaps = whole.From, whole.To, longest(holes), holes
	for lost := range maps.Values(l.lost) {
		c.gaps = append(c.gaps, result.Period{From: lost.From.Add(-time.Second), To: lost.To.Add(time.Second)})
	}
	return c
}

// claim is the evidence that the entries which bear one name are of one cluster.
type claim struct {
	name string
	// same and other count the objects whose UID in the log is, and cannot be, that of the live one.
	same, other int
	named       bool
}

func (c claim) proven() bool { return c.other == 0 && (c.same > 0 || c.named) }

func claimOn(cluster Cluster, name string, entries *clusterTally) claim {
	// A kubeconfig's name for a cluster ends in the cloud's.
	own := strings.ToLower(cluster.Name[strings.LastIndexAny(cluster.Name, "/_")+1:])
	c := claim{name: name, named: name != "" && strings.ToLower(path.Base(name)) == own}
	for object, events := range entries.events {
		live := metadataOf(cluster.Live(object))
		if live.uid == "" {
			continue
		}
		if slices.ContainsFunc(events, func(e *Event) bool { return e.uid == live.uid }) {
			c.same++
		}
		if slices.ContainsFunc(events, func(e *Event) bool {
			isOther := e.uid != "" && e.uid != live.uid
			return isOther && e.Received.After(live.created.Add(time.Minute)) && e.Completed.Before(cluster.Now)
		}) {
			c.other++
		}
	}
	return c
}

// choose takes the entries that bear no name, and those of at most one name.
func choose(claims []claim, presumed bool, taken map[string]bool) (names []string) {
	var named []claim
	for _, c := range claims {
		if c.name != "" {
			named = append(named, c)
		} else if c.proven() || presumed && c.other == 0 && !taken[""] {
			names = append(names, "")
		}
	}
	if len(named) == 1 && presumed && named[0].other == 0 && !taken[named[0].name] {
		return append(names, named[0].name)
	}
	if named = slices.DeleteFunc(named, func(c claim) bool { return !c.proven() }); len(named) == 0 {
		return names
	}
	weight := func(c claim) int {
		if c.named {
			return 2*c.same + 1
		}
		return 2 * c.same
	}
	slices.SortFunc(named, func(a, b claim) int { return cmp.Compare(weight(b), weight(a)) })
	if len(named) > 1 && weight(named[0]) == weight(named[1]) {
		return names
	}
	return append(names, named[0].name)
}

func whyUnused(claims []claim) string {
	var names []string
	for _, c := range claims {
		if c.name != "" {
			names = append(names, path.Base(c.name))
		}
	}
	const remedy = "export each cluster's log by itself, and give it under that cluster's name in auditLog.clusters"
	switch {
	case len(names) > 1:
		return fmt.Sprintf("it was not used, as it is of several clusters (%s) and nothing tells which this is: %s",
			strings.Join(names[:min(len(names), placesNamed)], ", "), remedy)
	case slices.ContainsFunc(claims, func(c claim) bool { return c.other > 0 }):
		return "it was not used, as its objects' UIDs show that some or all of it is of another cluster: " + remedy
	}
	return "it was not used, as nothing tells which cluster it is of: " + remedy
}

func metadataOf(object *kube.Object) metadata {
	content := object.Content()
	m := metadata{apiVersion: kube.String(content, "apiVersion"), uid: kube.String(content, "metadata", "uid")}
	// What does not parse is zero, which stands for unknown.
	m.version, _ = strconv.ParseUint(kube.String(content, "metadata", "resourceVersion"), 10, 64)
	m.generation, _ = kube.Get(content, "metadata", "generation").(int64)
	m.created, _ = time.Parse(time.RFC3339, kube.String(content, "metadata", "creationTimestamp"))
	return m
}
