package argocd

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// The settings that keep objects from Argo CD, as LeavesOut names them.
const (
	// BuiltInExclusions stands for the kinds that no setting brings back.
	BuiltInExclusions = "Argo CD's built-in exclusion list"
	SelectorsKey      = "resource.selectors"
)

type resourceFilter struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
	Selector  string   `json:"selector"`

	labels labels.Selector
}

func (f resourceFilter) coversCluster(server string) bool {
	return len(f.Clusters) == 0 || glob.Any(f.Clusters, server)
}

func (f resourceFilter) covers(key kube.Key, server string) bool {
	coversGroup := len(f.APIGroups) == 0 || glob.Any(f.APIGroups, key.Group)
	coversKind := len(f.Kinds) == 0 || slices.Contains(f.Kinds, "*") || slices.Contains(f.Kinds, key.Kind)
	return f.coversCluster(server) && coversGroup && coversKind
}

func (s *Settings) readFilters() {
	s.decode("resource.exclusions", &s.exclusions)
	s.decode("resource.inclusions", &s.inclusions)
	if !argoversion.ResourceSelectors.In(s.Version) {
		return
	}
	var selectors []resourceFilter
	s.decode(SelectorsKey, &selectors)
	for _, filter := range selectors {
		var err error
		if filter.labels, err = labels.Parse(filter.Selector); err != nil {
			s.Faults = append(s.Faults, Fault{SelectorsKey, fmt.Sprintf("%q is no label selector: %s", filter.Selector, err)})
			continue
		}
		s.selectors = append(s.selectors, filter)
	}
}

var neverWatched = []kube.Key{{Kind: "Event"}, {Group: "coordination.k8s.io", Kind: "Lease"}}

// ExcludedBy names the setting that makes Argo CD neither watch, compare nor apply a kind, or gives "".
func (s *Settings) ExcludedBy(key kube.Key, server string) string {
	matches := func(filter resourceFilter) bool { return filter.covers(key, server) }
	switch {
	case key.Group == "events.k8s.io" || key.Group == "metrics.k8s.io" || slices.Contains(neverWatched, kube.Key{Group: key.Group, Kind: key.Kind}):
		return BuiltInExclusions
	case slices.ContainsFunc(s.exclusions, matches):
		return "resource.exclusions"
	case !slices.ContainsFunc(s.inclusions, matches) &&
		slices.ContainsFunc(s.inclusions, func(filter resourceFilter) bool { return filter.coversCluster(server) }):
		return "resource.inclusions"
	}
	return ""
}

// FailedSelector gives the entry of resource.selectors that an object's labels do not match, or "". Argo CD does not watch such an object.
func (s *Settings) FailedSelector(key kube.Key, objectLabels kube.Pairs, server string) string {
	for _, filter := range s.selectors {
		if filter.covers(key, server) && !filter.labels.Matches(objectLabels) {
			return strings.TrimSpace(filter.Selector)
		}
	}
	return ""
}

// LeavesOut names the setting that makes Argo CD neither compare nor apply a rendered object, or gives "".
func (s *Settings) LeavesOut(target *Target, server string) string {
	if setting := s.ExcludedBy(target.Key, server); setting != "" {
		return setting
	}
	if argoversion.SelectorsFilterTargets.In(s.Version) && s.FailedSelector(target.Key, target.Labels(), server) != "" {
		return SelectorsKey
	}
	return ""
}
