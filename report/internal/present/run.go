package present

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Fact is one detail of a run: a text or a time.
type Fact struct {
	Name, Text string
	Time       time.Time
}

// Facts says what was audited, when and by which logic. What a run does not have is left out.
func Facts(res *result.Result) []Fact {
	run := res.Run
	source := "Snapshot files"
	if run.Live {
		source = "The live cluster"
	}
	var baseline time.Time
	if res.Baseline != nil {
		baseline = res.Baseline.Time
	}
	return slices.DeleteFunc([]Fact{
		{Name: "Cluster state as of", Time: run.Time},
		{Name: "Job started", Time: run.Started},
		{Name: "Job finished", Time: run.Finished},
		{Name: "Stopped early", Text: run.Incomplete},
		{Name: "Compared with the run of", Time: baseline},
		{Name: "Only these teams", Text: Teams(res.OnlyTeams)},
		{Name: "Read from", Text: source},
		{Name: "driftaudit version", Text: run.ToolVersion},
		{Name: "Argo CD version", Text: run.ArgoCD.Version},
		{Name: "Argo CD namespace", Text: run.ArgoCD.Namespace},
		{Name: "Argo CD address", Text: run.ArgoCD.URL},
		{Name: "Tracking method", Text: run.ArgoCD.TrackingMethod},
		{Name: "Agreement with Argo CD", Text: Agreement(run.Agreement)},
		{Name: "Checks switched off", Text: strings.Join(run.DisabledChecks, ", ")},
		{Name: "Mask key ID", Text: run.MaskKeyID},
	}, func(fact Fact) bool { return fact.Text == "" && fact.Time.IsZero() })
}

// Teams names teams.
func Teams(teams []string) string {
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = Team(team)
	}
	return strings.Join(names, ", ")
}

// Source gives a source's repository, with its path or chart.
func Source(source result.Source) string { return Join(" ", source.RepoURL, source.Path, source.Chart) }

// Selects says which resources a rule is about.
func Selects(rule result.IgnoreRule) string {
	return Join(" ", Join("/", rule.Group, rule.Kind), Join("/", rule.Namespace, rule.Name))
}

// Writer gives a managedFields entry.
func Writer(manager result.Manager) string {
	when := ""
	if !manager.Time.IsZero() {
		when = Moment(manager.Time)
	}
	if details := Join(", ", manager.Operation, manager.Subresource, when); details != "" {
		return fmt.Sprintf("%s (%s)", manager.Name, details)
	}
	return manager.Name
}

// Category gives the audit's verdict for a family of checks, to stand beside Argo CD's.
func Category(category result.Category) string {
	switch category {
	case result.SilentDrift:
		return "Silent drift"
	case result.Stuck:
		return "Stuck"
	case result.MisleadingRule:
		return "Misleading rule"
	default:
		return "Other"
	}
}

// OpenByApplication counts each Application's open findings.
func OpenByApplication(findings []result.Finding) map[result.ApplicationID]result.Counts {
	open := map[result.ApplicationID]result.Counts{}
	for i := range findings {
		if finding := &findings[i]; !finding.Waived() {
			counts := open[finding.Application]
			counts.Add(finding.Severity, 1)
			open[finding.Application] = counts
		}
	}
	return open
}

// State is one row of the totals.
type State struct {
	Name   string
	Topic  Topic
	Counts result.Counts
}

// States lists the totals of findings.
func States(sum result.Totals) []State {
	return []State{
		{"Open", AboutOpen, sum.Open}, {"Open and new", AboutNew, sum.New}, {"Open and worse", AboutWorse, sum.Worsened},
		{"Open and reopened", AboutReopened, sum.Reopened},
		{"Waived", AboutWaived, sum.Waived}, {"Unverified", AboutUnverified, sum.Unverified}, {"Resolved", AboutResolved, sum.Resolved},
	}
}
