package report

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/history"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/report/internal/waiver"
)

const withheldWarning = "The run had warnings about the installation, which are in the full report."

// ForTeams gives a reviewed copy of res that holds only these teams' part. The team "" is what belongs to none.
// What cannot be split by team is left out: noise, warnings, a what-if, an upgrade, Argo CD's resource exclusions, and counts of the
// clusters' objects. Where a text names another team's Application, the name is taken out.
func ForTeams(res *result.Result, teams []string) *result.Result {
	res = reviewed(res)
	teams = slices.Compact(sorted(teams, strings.Compare))
	isOurs := func(finding result.Finding) bool { return slices.Contains(teams, finding.Team) }
	out := &result.Result{
		Run:          res.Run,
		Applications: keep(res.Applications, func(a result.Application) bool { return slices.Contains(teams, a.Team) }),
		Findings:     keep(res.Findings, isOurs),
		Review: result.Review{
			Baseline: res.Baseline, Change: res.Change, Resolved: keep(res.Resolved, isOurs), Unverified: keep(res.Unverified, isOurs),
			Trend: history.ForTeams(res.Trend, teams), OnlyTeams: teams,
			PastFindings: keep(res.PastFindings, func(past result.PastFinding) bool { return slices.Contains(teams, past.Team) }),
			PastEvents:   keep(res.PastEvents, isOurs),
		},
	}
	ours := newTerritory(out)
	out.Run.Agreement = result.Agreement{}
	out.Run.ArgoCD.Exclusions, out.Run.ArgoCD.Inclusions = "", ""
	out.Run.Clusters = ours.clustersOf(res.Run.Clusters)
	out.Run.AuditLogs = keep(res.Run.AuditLogs, func(log result.AuditLog) bool { return ours.places[place{cluster: log.Cluster}] })
	out.Gaps = keep(res.Gaps, ours.hasGap)
	out.IgnoreRules = ours.rulesOf(res.IgnoreRules)
	out.Waivers = keep(res.Waivers, func(use result.WaiverUse) bool { return ours.hasWaiver(use, res.Applications) })
	if len(res.Warnings) > 0 {
		out.Warnings = []string{withheldWarning}
	}
	return review(withoutOthers(normalized(out), res.Applications), ReviewOptions{})
}

// territory is what some teams' Applications and findings name.
type territory struct {
	applications map[result.ApplicationID]bool
	// places holds each cluster and namespace, and the same with either left empty.
	places map[place]bool
	// homes are the namespaces of the Applications themselves.
	homes   map[string]bool
	rules   map[string]bool
	waivers map[string]bool
}

type place struct{ cluster, namespace string }

func newTerritory(res *result.Result) territory {
	t := territory{
		applications: map[result.ApplicationID]bool{}, places: map[place]bool{{}: true},
		homes: map[string]bool{"": true}, rules: map[string]bool{}, waivers: map[string]bool{},
	}
	for _, application := range res.Applications {
		t.applications[application.ID], t.homes[home(application.ID)] = true, true
		t.addPlace(application.Cluster, application.Namespace)
	}
	for _, finding := range slices.Concat(res.Findings, res.Unverified) {
		t.homes[home(finding.Application)] = true
		if finding.Resource != nil {
			t.addPlace(finding.Cluster, finding.Resource.Namespace)
		}
		if finding.Rule != nil {
			t.rules[finding.Rule.ID] = true
		}
		for _, key := range slices.Concat(finding.WaivedBy, finding.ExpiredWaivers, finding.OutgrownWaivers) {
			t.waivers[key] = true
		}
	}
	return t
}

func home(id result.ApplicationID) string {
	namespace, _, _ := strings.Cut(string(id), "/")
	return namespace
}

func (t territory) addPlace(cluster, namespace string) {
	t.places[place{cluster, namespace}], t.places[place{cluster, ""}], t.places[place{"", namespace}] = true, true, true
}

func (t territory) clustersOf(clusters []result.Cluster) []result.Cluster {
	kept := keep(clusters, func(c result.Cluster) bool {
		return t.places[place{cluster: present.Cluster(c)}]
	})
	for i := range kept {
		kept[i].Kinds = nil
	}
	return kept
}

func (t territory) hasGap(gap result.Gap) bool {
	if gap.Application != "" {
		return t.applications[gap.Application]
	}
	if gap.Kind == "Application" && gap.Name == "" {
		return t.homes[gap.Namespace]
	}
	return t.places[place{gap.Cluster, gap.Namespace}] && (gap.Name == "" || gap.Namespace != "")
}

// rulesOf keeps a rule of argocd-cm only where it bears on the teams, and then counts only their resources.
func (t territory) rulesOf(rules []result.IgnoreRule) []result.IgnoreRule {
	var kept []result.IgnoreRule
	for _, rule := range rules {
		rule.Hides = keep(rule.Hides, func(hidden result.Location) bool { return t.applications[hidden.Application] })
		if rule.Application == "" && (len(rule.Hides) > 0 || t.rules[rule.ID]) {
			rule.Matches = countResources(rule.Hides)
		} else if !t.applications[rule.Application] {
			continue
		}
		kept = append(kept, rule)
	}
	return kept
}

func countResources(locations []result.Location) int {
	resources := map[result.Location]bool{}
	for _, location := range locations {
		location.Path = ""
		resources[location] = true
	}
	return len(resources)
}

// hasWaiver keeps a waiver that bears on the teams' findings, or that selects their Applications and no others.
func (t territory) hasWaiver(use result.WaiverUse, all []result.Application) bool {
	if t.waivers[use.Key] {
		return true
	}
	selected := keep(all, func(a result.Application) bool { return waiver.SelectsApplication(&use.Waiver, a.ID, a.Cluster) })
	return use.Application != "" && len(selected) > 0 &&
		!slices.ContainsFunc(selected, func(a result.Application) bool { return !t.applications[a.ID] })
}

func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
