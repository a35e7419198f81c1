package check

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Explain runs the checks on one Application.
func Explain(app *facts.Application) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		for _, g := range groupsOf(r) {
			findings = append(findings, g.withoutJobs().finding())
		}
	}
	for _, c := range all {
		if c.inspect == nil {
			continue
		}
		for _, finding := range c.inspect(app, findings) {
			finding.Check = c
			if !slices.ContainsFunc(findings, func(other Finding) bool { return sameSubject(finding, other) }) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// Gaps lists what was not audited in an Application: what could not be compared, and what we render otherwise than Argo CD.
func Gaps(app *facts.Application, findings []Finding) []result.Gap {
	gaps := slices.Clone(app.Gaps)
	for _, finding := range findings {
		if finding.Check == renderMismatch {
			gaps = append(gaps, app.Gap(KeyOf(finding.Resource), "our render differs from Argo CD's"))
		}
	}
	return slices.Compact(gaps)
}

func sameSubject(a, b Finding) bool {
	return a.Check == b.Check && a.Event == nil && KeyOf(a.Resource) == KeyOf(b.Resource)
}

func groupsOf(r *facts.Resource) []group {
	var groups []group
	for _, d := range r.Differences {
		if d.Noise != nil || isOverrideOfChild(d) {
			continue
		}
		next := group{Resource: r, writer: d.Writer, differences: []*facts.Difference{d}}
		next.check = all[slices.IndexFunc(all, func(c *Check) bool { return c.explains != nil && c.explains(d) })]
		if d.ShowsWrongMapping() {
			next.check = renderMismatch
		}
		if next.check.ignoresWriter || (next.check == pendingSync && !changedInCluster(d)) {
			next.writer = nil
		}
		if d.Ignored() {
			next.rule = d.Covers[0].Rule
		}
		if place := slices.IndexFunc(groups, next.joins); place >= 0 {
			groups[place].differences = append(groups[place].differences, d)
		} else {
			groups = append(groups, next)
		}
	}
	return groups
}

func (g group) joins(other group) bool {
	return g.check == other.check && g.rule == other.rule && g.writerName() == other.writerName()
}

func (g group) finding() Finding {
	finding := g.check.describe(g)
	finding.Check, finding.Writer, finding.Differences = g.check, g.writerName(), g.differences
	finding.Resource, finding.Attribution = resourceOf(g.Resource), g.who()
	if stop := g.first().Stops; stop != "" && g.first().Job == "" && strings.HasPrefix(finding.Summary, capitalise(stop)) {
		finding.Cause = "Outside Git, " + stop
	}
	if g.rule != nil {
		finding.Rule = refOf(g.rule)
	}
	var lastApplied kube.Content
	if g.View != nil {
		lastApplied = g.View.LastApplied
	}
	for _, d := range g.differences {
		if !d.IsWhole() {
			finding.Fields = append(finding.Fields, fieldOf(d.Difference, d.Owners, lastApplied))
		}
	}
	return finding
}
