package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func isApplication(object *kube.Object) bool {
	return object.Key().Group == "argoproj.io" && object.Key().Kind == "Application"
}

func readProposal(path string, masker *mask.Masker) ([]*kube.Object, error) {
	if path == "" {
		return nil, nil
	}
	proposal, err := snapshot.ReadManifests(path, masker)
	if err != nil {
		return nil, err
	}
	for _, object := range proposal {
		if isApplication(object) {
			if _, err := argocd.ParseApplication(object); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		} else if object.Key().Kind != "ConfigMap" || (object.Key().Name != settingsName && object.Key().Name != parametersName) {
			return nil, fmt.Errorf("%s: a what-if takes Applications, %s and %s, not %s", path, settingsName, parametersName, object.Key())
		}
	}
	if len(proposal) == 0 {
		return nil, fmt.Errorf("%s holds no object", path)
	}
	return proposal, nil
}

// proposedFor gives an Application as it is proposed, with its present status, or nil.
func (in *Inputs) proposedFor(present *argocd.Application) *argocd.Application {
	for _, object := range in.header.Proposal {
		namespace := cmp.Or(object.Key().Namespace, in.snapshot.ControlPlane.Namespace)
		if isApplication(object) && namespace+"/"+object.Key().Name == present.ID() {
			proposed, _ := argocd.ParseApplication(object)
			proposed.Metadata.Namespace, proposed.Status = namespace, present.Status
			return proposed
		}
	}
	return nil
}

// renderProposal renders a proposed Application whose sources or namespace differ from the present one's.
func (g *gatherer) renderProposal(ctx context.Context, entry *facts.Entry) {
	proposed := g.inputs.proposedFor(entry.Application)
	if proposed == nil || (argocd.SameSources(proposed.SpecSources(), entry.SpecSources()) && proposed.Spec.Destination == entry.Spec.Destination) {
		return
	}
	request := g.request(entry)
	present, revisions := request.Sources, request.Revisions
	request.Sources, request.Namespace, request.SourceTypes = proposed.SpecSources(), proposed.Spec.Destination.Namespace, nil
	request.Revisions = make([]string, len(request.Sources))
	for i, source := range request.Sources[:min(len(request.Sources), len(present))] {
		if source.RepoURL == present[i].RepoURL && source.Chart == present[i].Chart && source.TargetRevision == present[i].TargetRevision {
			request.Revisions[i] = revisions[i]
		}
	}
	var err error
	if entry.Proposed, err = g.render(ctx, request, nil); err != nil {
		entry.ProposalProblem = "its proposed source cannot be rendered: " + mask.Text(err.Error())
	}
}

// proposed gives the installation as the proposal would leave it.
func (in *Inputs) proposed(present *facts.Installation) *facts.Installation {
	entries := slices.Clone(present.Entries)
	for i, entry := range entries {
		if app := in.proposedFor(entry.Application); app != nil {
			gathered := *entry.Gathered
			gathered.Render = cmp.Or(gathered.Proposed, gathered.Render)
			entries[i] = &facts.Entry{Application: app, Gathered: &gathered}
		}
	}
	return facts.NewInstallation(in.snapshot, in.settings(in.header.Proposal), present.Tables, entries)
}

// whatIf adds to outcome what the proposal would change in the Applications of these inputs.
func (in *Inputs) whatIf(present *facts.Installation, outcome *result.WhatIf) *result.WhatIf {
	outcome = cmp.Or(outcome, &result.WhatIf{})
	matched := map[string]bool{}
	for _, entry := range present.Entries {
		if app := in.proposedFor(entry.Application); app != nil {
			matched[app.ID()] = true
			outcome.Problems = append(outcome.Problems, limitsOfProposal(entry, app)...)
		}
	}
	for _, object := range in.header.Proposal {
		outcome.Proposal = append(outcome.Proposal, object.Key().String())
		if isApplication(object) && !matched[cmp.Or(object.Key().Namespace, present.Settings.Namespace)+"/"+object.Key().Name] {
			outcome.Problems = append(outcome.Problems, object.Key().String()+" does not exist, so there is nothing to compare it with.")
		}
	}
	addChanges(outcome, foresee(present), foresee(in.proposed(present)))
	return outcome
}

func limitsOfProposal(entry *facts.Entry, proposed *argocd.Application) []string {
	from, to := entry.Spec.Destination, proposed.Spec.Destination
	if problem := cmp.Or(entry.ProposalProblem, entry.Failed, entry.Stop.Reason(), entry.Excluded); problem != "" {
		return []string{fmt.Sprintf("%s could not be tried in full: %s.", entry.ID(), problem)}
	}
	if from.Server != to.Server || from.Name != to.Name {
		return []string{entry.ID() + " was tried on its present cluster, not on the proposed one."}
	}
	return nil
}

func addChanges(outcome *result.WhatIf, before, after *outlook) {
	only := func(sum []result.Location, in, notIn map[result.Location]bool) []result.Location {
		for location := range in {
			if !notIn[location] {
				sum = append(sum, location)
			}
		}
		return sortedLocations(sum)
	}
	outcome.Hidden = only(outcome.Hidden, before.shown, after.shown)
	outcome.Visible = only(outcome.Visible, after.shown, before.shown)
	outcome.Overwritten = only(outcome.Overwritten, after.overwritten, before.overwritten)
	outcome.Deleted = only(outcome.Deleted, after.deleted, before.deleted)
	for problem := range after.problems {
		if !before.problems[problem] {
			outcome.Problems = append(outcome.Problems, problem)
		}
	}
	outcome.Proposal = slices.Compact(slices.Sorted(slices.Values(outcome.Proposal)))
	outcome.Problems = append([]string{}, slices.Compact(slices.Sorted(slices.Values(outcome.Problems)))...)
}
