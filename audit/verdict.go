package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// noiseExamples is how many examples are kept of each kind of noise.
const noiseExamples = 3

// verdict is all that judging says of one Application.
type verdict struct {
	application result.Application
	findings    []result.Finding
	gaps        []result.Gap
	// ownRules are the Application's; systemRules is its share in the use of those in argocd-cm.
	ownRules, systemRules []*check.RuleUse
	noise                 noiseTally
	agreement             result.Agreement
}

func judgeEntry(installation *facts.Installation, entry *facts.Entry, policy Policy) *verdict {
	return judgeEvidence(installation, entry, policy, func() evidence { return explained(entry, installation.Examine(entry)) })
}

// evidence is an Application's facts, with the findings on its objects.
type evidence struct {
	*facts.Application
	findings []check.Finding
}

func explained(entry *facts.Entry, app *facts.Application) evidence {
	if isPassedOver(entry) {
		return evidence{Application: app}
	}
	return evidence{app, check.Explain(app)}
}

func isPassedOver(entry *facts.Entry) bool { return entry.Excluded != "" || !entry.Stop.IsZero() }

// judgeEvidence takes the evidence as a function, so that a fault in building it fails this Application alone.
func judgeEvidence(installation *facts.Installation, entry *facts.Entry, policy Policy, build func() evidence) *verdict {
	v := &verdict{application: describe(installation, entry, policy), noise: noiseTally{}}
	if entry.OtherShard {
		return v
	}
	failure := cmp.Or(entry.Failed, entry.Stop.Reason())
	if err := contained(func() error { v.explain(installation, entry, build()); return nil }); err != nil {
		v = &verdict{application: v.application}
		failure = mask.Text(err.Error())
	}
	switch app := &v.application; {
	case entry.Excluded != "":
		app.Coverage, app.Reason = result.Excluded, entry.Excluded
	case failure != "":
		v.fail(failure)
	case len(v.gaps) > 0:
		app.Coverage, app.Reason = result.Partial, reasonOf(v.gaps)
	}
	return v
}

func (v *verdict) fail(reason string) {
	app := &v.application
	app.Coverage, app.Reason = result.Failed, reason
	v.gaps = []result.Gap{{Application: app.ID, Cluster: app.Cluster, Reason: reason}}
}

func reasonOf(gaps []result.Gap) string {
	reason := gaps[0].Reason
	if gaps[0].Name != "" {
		reason = gaps[0].Kind + " " + gaps[0].Name + ": " + reason
	}
	if len(gaps) > 1 {
		reason += fmt.Sprintf(" (and %d more)", len(gaps)-1)
	}
	return reason
}

func describe(installation *facts.Installation, entry *facts.Entry, policy Policy) result.Application {
	app := result.Application{
		ID: result.ApplicationID(entry.ID()), Cluster: installation.Clusters[entry.Cluster].Name,
		Namespace: entry.Spec.Destination.Namespace, Project: entry.Spec.Project, Team: policy.teamOf(entry.Application),
		ArgoCDSays: entry.Status.Verdict(), Coverage: result.Audited, Sources: []result.Source{},
		DiffMode: string(installation.Settings.DiffMode(entry.Application, nil)),
	}
	sources, revisions := entry.Compared()
	for i, source := range sources {
		described := result.Source{RepoURL: source.RepoURL, Path: source.Path, Chart: source.Chart, TargetRevision: source.TargetRevision}
		if entry.Render != nil && i < len(entry.Render.Sources) {
			rendered := entry.Render.Sources[i]
			described.Revision, described.Digest, described.Renderer = rendered.Revision, rendered.Digest, rendered.Renderer
		} else if i < len(revisions) {
			described.Revision = revisions[i]
		}
		app.Sources = append(app.Sources, described)
	}
	return app
}

func (v *verdict) explain(installation *facts.Installation, entry *facts.Entry, e evidence) {
	app := e.Application
	var findings []check.Finding
	if !isPassedOver(entry) {
		findings = slices.Clip(e.findings)
		for _, rule := range app.OwnRules {
			v.ownRules = append(v.ownRules, check.UseOf(rule, app, findings))
		}
	}
	for _, rule := range app.Settings.Rules {
		v.systemRules = append(v.systemRules, check.UseOf(rule, app, findings))
	}
	for _, r := range app.Resources {
		v.count(r)
	}
	v.gaps = check.Gaps(app, findings)
	for _, use := range v.ownRules {
		findings = append(findings, use.Review()...)
	}
	v.findings = offer.Print(installation, entry, app, findings)
}

func (v *verdict) count(r *facts.Resource) {
	if r.Target != nil {
		v.application.Resources++
	}
	says := r.Verdict.Status
	whollyCompared := r.App.Rendered && r.App.HasFreshVerdict() && !r.Incomplete
	if whollyCompared && (says == argocd.Synced || says == argocd.OutOfSync) {
		v.agreement.Compared++
		if r.Shown() == (says == argocd.OutOfSync) {
			v.agreement.Agreed++
		} else {
			v.application.Disagreements = append(v.application.Disagreements, result.Disagreement{Resource: *check.Named(r.Key), ArgoCDSays: says})
		}
	}
	for _, d := range r.Differences {
		if d.Noise == nil {
			continue
		}
		tally := v.noise.of(d.Noise.Reason, d.Noise.Description)
		if tally.Count++; len(tally.Examples) == 0 {
			tally.Examples = []string{strings.TrimSuffix(r.Key.String()+": "+d.Path.String(), ": ")}
		}
	}
}

// noiseTally counts noise by its reason.
type noiseTally map[string]*result.Noise

func (t noiseTally) of(reason, description string) *result.Noise {
	if t[reason] == nil {
		t[reason] = &result.Noise{Reason: reason, Description: description, Examples: []string{}}
	}
	return t[reason]
}

// add keeps the examples that sort first, so that the sum does not depend on the order of adding.
func (t noiseTally) add(other noiseTally) {
	for reason, noise := range other {
		sum := t.of(reason, noise.Description)
		sum.Count += noise.Count
		sum.Examples = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum.Examples, noise.Examples))))
		sum.Examples = sum.Examples[:min(len(sum.Examples), noiseExamples)]
	}
}
