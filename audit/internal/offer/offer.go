// Package offer turns an Application's findings into a report's: it says where each comes from, aims its fixes at the
// right file, and tries each on the model first. It does no I/O.
package offer

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Bench holds one Application while its fixes are tried. It is not safe for concurrent use.
type Bench struct {
	installation *facts.Installation
	entry        *facts.Entry
	app          *facts.Application
	parent       *facts.Parent
	resources    map[kube.Key]*facts.Resource
	// Site is what the Application's fixes know of it.
	Site fix.Site
}

// NewBench takes the evidence that was built for an entry.
func NewBench(installation *facts.Installation, entry *facts.Entry, app *facts.Application) *Bench {
	b := &Bench{installation: installation, entry: entry, app: app, parent: installation.ParentOf(entry), resources: map[kube.Key]*facts.Resource{}}
	for _, r := range app.Resources {
		b.resources[r.Key] = r
	}
	b.Site = fix.Site{Application: app.Object.Content(), Owner: b.owner(), Objects: objects{b}}
	if entry.Places != nil && entry.Places.Template != nil {
		b.Site.Template = kube.Map(entry.Places.Template.Content(), "spec", "template")
	}
	return b
}

// Findings are all of an Application's: those on its objects, and those on its own ignore rules.
func Findings(app *facts.Application) []check.Finding {
	return withRuleFindings(app, check.Explain(app))
}

func withRuleFindings(app *facts.Application, explained []check.Finding) []check.Finding {
	findings := slices.Clip(explained)
	for _, rule := range app.OwnRules {
		findings = append(findings, check.UseOf(rule, app, explained).Review()...)
	}
	return findings
}

// Print writes an Application's findings for a report.
func Print(installation *facts.Installation, entry *facts.Entry, app *facts.Application, findings []check.Finding) []result.Finding {
	if len(findings) == 0 {
		return nil
	}
	b, printed := NewBench(installation, entry, app), make([]result.Finding, len(findings))
	for i, finding := range findings {
		offered := finding.Fix.Offer(b.Site, func(change fix.Change) fix.Trial { return b.Try(finding, change) })
		finding.Fix = fix.Fix{}
		printed[i] = finding.Print()
		printed[i].Fix, printed[i].Owner, printed[i].Places = offered, b.Site.Owner, b.placesOf(finding)
	}
	return printed
}

// objects answers a fix's questions from the evidence.
type objects struct{ *Bench }

func (o objects) Git(key kube.Key) kube.Content {
	if r := o.resources[key]; r != nil && r.Target != nil {
		return r.Target.Content
	}
	return nil
}

func (o objects) Live(key kube.Key) kube.Content {
	if r := o.resources[key]; r != nil {
		return r.Content
	}
	return nil
}

// WithholdNarrowing takes the snippet off a finding about a rule in argocd-cm, where narrowing that rule would delete a
// live value in some Application. No one Application's trial can see that.
func WithholdNarrowing(findings []result.Finding) {
	hazardous := map[string]bool{}
	for _, finding := range findings {
		if finding.Check == "rule-removal-hazard" && finding.Rule != nil {
			hazardous[finding.Rule.ID] = true
		}
	}
	for i := range findings {
		finding := &findings[i]
		narrows := slices.Contains([]string{"rule-or-semantics", "rule-too-broad"}, finding.Check)
		if narrows && finding.Application == "" && hazardous[finding.Rule.ID] {
			finding.Fix.Snippets = nil
			finding.Fix.Text += " No narrower rule is offered yet, as a sync would then delete live values: settle this rule's rule-removal-hazard findings first."
		}
	}
}
