package history

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// coverage knows where a run could not look.
type coverage struct {
	run          result.Run
	applications map[result.ApplicationID]result.Application
	// deployingTo holds the Applications by their cluster and namespace.
	deployingTo map[destination][]result.Application
	anyUnread   bool
	gaps        []result.Gap
	gapsOf      map[result.ApplicationID][]result.Gap
	rules       map[ruleKey]result.IgnoreRule
}

type destination struct{ cluster, namespace string }

type ruleKey struct {
	application result.ApplicationID
	id          string
}

func coverageOf(res *result.Result) *coverage {
	c := &coverage{
		run: res.Run, gaps: res.Gaps,
		applications: map[result.ApplicationID]result.Application{},
		deployingTo:  map[destination][]result.Application{},
		gapsOf:       map[result.ApplicationID][]result.Gap{},
		rules:        map[ruleKey]result.IgnoreRule{},
	}
	for _, gap := range res.Gaps {
		c.gapsOf[gap.Application] = append(c.gapsOf[gap.Application], gap)
	}
	for _, application := range res.Applications {
		c.applications[application.ID] = application
		place := destination{application.Cluster, application.Namespace}
		c.deployingTo[place] = append(c.deployingTo[place], application)
		c.anyUnread = c.anyUnread || isUnread(application)
	}
	for _, rule := range res.IgnoreRules {
		c.rules[ruleKey{rule.Application, rule.ID}] = rule
	}
	return c
}

// isUnread does not hold for a partial Application, whose gaps say how much of it was read.
func isUnread(application result.Application) bool {
	return application.Coverage != result.Audited && application.Coverage != result.Partial
}

// whyUnchecked says why the run could not have seen a finding, or gives nothing if it could.
func (c *coverage) whyUnchecked(finding *result.Finding) string {
	if slices.Contains(c.run.DisabledChecks, finding.Check) {
		return "The check is switched off."
	}
	if c.run.Incomplete != "" {
		return present.Sentence("The run stopped early: " + c.run.Incomplete)
	}
	for _, look := range []func(*result.Finding) string{c.unreadApplication, c.coveringGap, c.unreadUnderRule} {
		if reason := look(finding); reason != "" {
			return reason
		}
	}
	return ""
}

func (c *coverage) unreadApplication(finding *result.Finding) string {
	if finding.Application == "" {
		return c.unreadNeighbour(finding)
	}
	application, exists := c.applications[finding.Application]
	if !exists {
		return c.unlistedApplication(finding.Application)
	}
	if isUnread(application) {
		return whyUnread(application)
	}
	return ""
}

func whyUnread(application result.Application) string {
	what := "The Application could not be audited"
	if application.Coverage == result.Excluded {
		what = "The Application was left out of the audit"
	}
	return present.Sentence(present.Join(": ", what, application.Reason))
}

// hasRule looks among an Application's own rules, and those in argocd-cm.
func (c *coverage) hasRule(application result.ApplicationID, id string) bool {
	_, own := c.rules[ruleKey{application, id}]
	_, shared := c.rules[ruleKey{"", id}]
	return own || shared
}

// unreadNeighbour is for an object that no Application owns: only those that deploy beside it lead the audit to it.
func (c *coverage) unreadNeighbour(finding *result.Finding) string {
	if finding.Resource == nil {
		return c.unreadSettings()
	}
	covers := func(gap result.Gap) bool { return coversResource(gap, finding.Resource) }
	for _, neighbour := range c.deployingTo[destination{finding.Cluster, finding.Resource.Namespace}] {
		if isUnread(neighbour) || slices.ContainsFunc(c.gapsOf[neighbour.ID], covers) {
			return "An Application that deploys to its namespace was not audited in full."
		}
	}
	return ""
}

func (c *coverage) unreadSettings() string {
	return c.gapOnOwnCluster(&result.Resource{Kind: "ConfigMap", Namespace: c.run.ArgoCD.Namespace, Name: "argocd-cm"})
}

// unlistedApplication tells an Application that could not be listed from one that was deleted.
func (c *coverage) unlistedApplication(id result.ApplicationID) string {
	namespace, name, _ := strings.Cut(string(id), "/")
	return c.gapOnOwnCluster(&result.Resource{Group: "argoproj.io", Kind: "Application", Namespace: namespace, Name: name})
}

// gapOnOwnCluster looks for a gap of one of Argo CD's own objects, which is not on the finding's cluster.
func (c *coverage) gapOnOwnCluster(object *result.Resource) string {
	for _, gap := range c.gapsOf[""] {
		if gap.Kind != "" && coversResource(gap, object) && c.mayBeOwnCluster(gap.Cluster) {
			return gapReason(gap)
		}
	}
	return ""
}

func (c *coverage) mayBeOwnCluster(name string) bool {
	return !slices.ContainsFunc(c.run.Clusters, func(cluster result.Cluster) bool {
		return name != "" && cluster.Name == name && cluster.Server != ownClusterServer
	})
}

func (c *coverage) coveringGap(finding *result.Finding) string {
	for _, gap := range slices.Concat(c.gapsOf[finding.Application], c.gapsOf[""]) {
		if c.onCluster(gap.Cluster, finding.Cluster) && coversResource(gap, finding.Resource) {
			return gapReason(gap)
		}
	}
	return ""
}

// unreadUnderRule is for a finding about an ignore rule. While the rule stands, it rests on what the rule selects.
func (c *coverage) unreadUnderRule(finding *result.Finding) string {
	if finding.Rule == nil || (finding.Resource != nil && finding.Category != result.MisleadingRule) {
		return ""
	}
	rule, stands := c.rules[ruleKey{finding.Application, finding.Rule.ID}]
	if !stands {
		return ""
	}
	gaps := slices.Concat(c.gapsOf[finding.Application], c.gapsOf[""])
	if finding.Application == "" {
		if c.anyUnread {
			return "The rule still stands, and not every Application under it was audited."
		}
		gaps = c.gaps
	}
	for _, gap := range gaps {
		sameCluster := finding.Application == "" || c.onCluster(gap.Cluster, finding.Cluster)
		anyKind := gap.Kind == "" || rule.Kind == "" || strings.Contains(rule.Kind, "*")
		if sameCluster && (anyKind || rule.Kind == gap.Kind) {
			return "The rule still stands, and not everything under it could be read."
		}
	}
	return ""
}

// onCluster reports whether a gap's cluster, by name or by server, takes in the named one.
func (c *coverage) onCluster(gapCluster, name string) bool {
	return within(gapCluster, name) || slices.ContainsFunc(c.run.Clusters, func(cluster result.Cluster) bool {
		return cluster.Server == gapCluster && cluster.Name == name
	})
}

func coversResource(gap result.Gap, resource *result.Resource) bool {
	if resource == nil {
		return gap.Kind == "" && gap.Namespace == "" && gap.Name == ""
	}
	coversKind := gap.Kind == "" || (gap.Kind == resource.Kind && gap.Group == resource.Group)
	return coversKind && within(gap.Namespace, resource.Namespace) && within(gap.Name, resource.Name)
}

func within(narrowing, value string) bool { return narrowing == "" || narrowing == value }

func gapReason(gap result.Gap) string {
	return present.Sentence("It lies in a coverage gap: " + gap.Reason)
}
