package history

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// sight knows where a run could not look.
type sight struct {
	run          result.Run
	applications map[result.ApplicationID]result.Application
	// deployingTo holds the Applications by their cluster and namespace.
	deployingTo map[[2]string][]result.Application
	anyUnread   bool
	gaps        []result.Gap
	gapsOf      map[result.ApplicationID][]result.Gap
	rules       map[ruleKey]result.IgnoreRule
}

type ruleKey struct {
	application result.ApplicationID
	id          string
}

func newSight(res *result.Result) *sight {
	s := &sight{
		run: res.Run, gaps: res.Gaps,
		applications: map[result.ApplicationID]result.Application{},
		deployingTo:  map[[2]string][]result.Application{},
		gapsOf:       map[result.ApplicationID][]result.Gap{},
		rules:        map[ruleKey]result.IgnoreRule{},
	}
	for _, gap := range res.Gaps {
		s.gapsOf[gap.Application] = append(s.gapsOf[gap.Application], gap)
	}
	for _, application := range res.Applications {
		s.applications[application.ID] = application
		place := [2]string{application.Cluster, application.Namespace}
		s.deployingTo[place] = append(s.deployingTo[place], application)
		s.anyUnread = s.anyUnread || isUnread(application)
	}
	for _, rule := range res.IgnoreRules {
		s.rules[ruleKey{rule.Application, rule.ID}] = rule
	}
	return s
}

// isUnread does not hold for a partial Application, whose gaps say how much of it was read.
func isUnread(application result.Application) bool {
	return application.Coverage != result.Audited && application.Coverage != result.Partial
}

// obstacle says why the run could not have seen a finding, or gives nothing if it could.
func (s *sight) obstacle(finding *result.Finding) string {
	if slices.Contains(s.run.DisabledChecks, finding.Check) {
		return "The check is switched off."
	}
	if s.run.Incomplete != "" {
		return "The run is incomplete: " + s.run.Incomplete
	}
	for _, look := range []func(*result.Finding) string{s.unreadApplication, s.coveringGap, s.unreadUnderRule} {
		if reason := look(finding); reason != "" {
			return reason
		}
	}
	return ""
}

func (s *sight) unreadApplication(finding *result.Finding) string {
	if finding.Application == "" {
		return s.unreadNeighbour(finding)
	}
	application, exists := s.applications[finding.Application]
	if !exists {
		return s.unlistedApplication(finding.Application)
	}
	if isUnread(application) {
		return present.Join(": ", "The Application is "+string(application.Coverage), application.Reason)
	}
	return ""
}

// unreadNeighbour is for an object that no Application owns: only those that deploy beside it lead the audit to it.
func (s *sight) unreadNeighbour(finding *result.Finding) string {
	if finding.Resource == nil {
		return s.unreadSettings()
	}
	covers := func(gap result.Gap) bool { return coversResource(gap, finding.Resource) }
	for _, neighbour := range s.deployingTo[[2]string{finding.Cluster, finding.Resource.Namespace}] {
		if isUnread(neighbour) || slices.ContainsFunc(s.gapsOf[neighbour.ID], covers) {
			return "An Application that deploys to its namespace was not audited in full."
		}
	}
	return ""
}

func (s *sight) unreadSettings() string {
	return s.gapOnOwnCluster(&result.Resource{Kind: "ConfigMap", Namespace: s.run.ArgoCD.Namespace, Name: "argocd-cm"})
}

// unlistedApplication tells an Application that could not be listed from one that was deleted.
func (s *sight) unlistedApplication(id result.ApplicationID) string {
	namespace, name, _ := strings.Cut(string(id), "/")
	return s.gapOnOwnCluster(&result.Resource{Group: "argoproj.io", Kind: "Application", Namespace: namespace, Name: name})
}

// gapOnOwnCluster looks for a gap of one of Argo CD's own objects, which is not on the finding's cluster.
func (s *sight) gapOnOwnCluster(object *result.Resource) string {
	for _, gap := range s.gapsOf[""] {
		if gap.Kind != "" && coversResource(gap, object) && s.mayBeOwnCluster(gap.Cluster) {
			return gapReason(gap)
		}
	}
	return ""
}

func (s *sight) mayBeOwnCluster(name string) bool {
	return !slices.ContainsFunc(s.run.Clusters, func(cluster result.Cluster) bool {
		return name != "" && cluster.Name == name && cluster.Server != ownClusterServer
	})
}

func (s *sight) coveringGap(finding *result.Finding) string {
	for _, gap := range slices.Concat(s.gapsOf[finding.Application], s.gapsOf[""]) {
		if s.onCluster(gap.Cluster, finding.Cluster) && coversResource(gap, finding.Resource) {
			return gapReason(gap)
		}
	}
	return ""
}

// unreadUnderRule is for a finding about an ignore rule. While the rule stands, it rests on what the rule selects.
func (s *sight) unreadUnderRule(finding *result.Finding) string {
	if finding.Rule == nil || (finding.Resource != nil && finding.Category != result.MisleadingRule) {
		return ""
	}
	rule, stands := s.rules[ruleKey{finding.Application, finding.Rule.ID}]
	if !stands {
		return ""
	}
	gaps := slices.Concat(s.gapsOf[finding.Application], s.gapsOf[""])
	if finding.Application == "" {
		if s.anyUnread {
			return "The rule still stands, and not every Application under it was audited."
		}
		gaps = s.gaps
	}
	for _, gap := range gaps {
		sameCluster := finding.Application == "" || s.onCluster(gap.Cluster, finding.Cluster)
		if sameCluster && (gap.Kind == "" || rule.Kind == gap.Kind || rule.Kind == "" || strings.Contains(rule.Kind, "*")) {
			return "The rule still stands, and not everything under it could be read."
		}
	}
	return ""
}

// onCluster reports whether a gap's cluster, by name or by server, takes in the named one.
func (s *sight) onCluster(gapCluster, name string) bool {
	return within(gapCluster, name) || slices.ContainsFunc(s.run.Clusters, func(cluster result.Cluster) bool {
		return cluster.Server == gapCluster && cluster.Name == name
	})
}

func coversResource(gap result.Gap, resource *result.Resource) bool {
	if resource == nil {
		return gap.Kind == "" && gap.Namespace == "" && gap.Name == ""
	}
	return (gap.Kind == "" || (gap.Kind == resource.Kind && gap.Group == resource.Group)) &&
		within(gap.Namespace, resource.Namespace) && within(gap.Name, resource.Name)
}

func within(narrowing, value string) bool { return narrowing == "" || narrowing == value }

func gapReason(gap result.Gap) string { return "It lies in a coverage gap: " + gap.Reason }
