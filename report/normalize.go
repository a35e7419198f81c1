package report

import (
	"cmp"
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/history"
)

// normalized copies res so that reviewing leaves the original alone. Its lists are sorted, and none is null in JSON.
func normalized(res *result.Result) *result.Result {
	out := *res
	out.SchemaVersion = result.SchemaVersion
	out.Run.Clusters = sorted(res.Run.Clusters, func(a, b result.Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Server, b.Server))
	})
	out.Applications = sorted(res.Applications, func(a, b result.Application) int { return cmp.Compare(a.ID, b.ID) })
	for i := range out.Applications {
		out.Applications[i].Sources = list(out.Applications[i].Sources)
	}
	out.Findings = normalizedFindings(res.Findings)
	out.Resolved = normalizedFindings(res.Resolved)
	out.Unverified = normalizedFindings(res.Unverified)
	if out.PastEvents = nil; len(res.PastEvents) > 0 {
		out.PastEvents = normalizedFindings(res.PastEvents)
	}
	out.Gaps = sorted(append(history.UnstatedGaps(res), res.Gaps...), byScope)
	out.IgnoreRules = sorted(res.IgnoreRules, func(a, b result.IgnoreRule) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), cmp.Compare(a.DefinedIn, b.DefinedIn), cmp.Compare(a.ID, b.ID))
	})
	for i := range out.IgnoreRules {
		out.IgnoreRules[i].Hides = sorted(out.IgnoreRules[i].Hides, byLocation)
	}
	out.Noise = sorted(res.Noise, func(a, b result.Noise) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	for i := range out.Noise {
		out.Noise[i].Examples = list(out.Noise[i].Examples)
	}
	out.Warnings = list(res.Warnings)
	out.Trend = list(res.Trend)
	if res.WhatIf != nil {
		out.WhatIf = normalizedWhatIf(*res.WhatIf)
	}
	return &out
}

func normalizedFindings(findings []result.Finding) []result.Finding {
	out := list(findings)
	for i := range out {
		out[i].Fields = list(out[i].Fields)
		for j := range out[i].Fields {
			out[i].Fields[j].Managers = list(out[i].Fields[j].Managers)
		}
	}
	return out
}

func normalizedWhatIf(whatIf result.WhatIf) *result.WhatIf {
	whatIf.Proposal, whatIf.Problems = list(whatIf.Proposal), list(whatIf.Problems)
	for _, locations := range []*[]result.Location{&whatIf.Hidden, &whatIf.Visible, &whatIf.Overwritten, &whatIf.Deleted} {
		*locations = sorted(*locations, byLocation)
	}
	return &whatIf
}

func byScope(a, b result.Gap) int {
	key := func(gap result.Gap) []string {
		return []string{string(gap.Application), gap.Cluster, gap.Kind, gap.Group, gap.Namespace, gap.Name, gap.Reason}
	}
	return slices.Compare(key(a), key(b))
}

func byLocation(a, b result.Location) int {
	key := func(l result.Location) []string {
		return []string{string(l.Application), l.Resource.Kind, l.Resource.Group, l.Resource.Namespace, l.Resource.Name, l.Path}
	}
	return slices.Compare(key(a), key(b))
}

// list copies items into a slice that is never nil.
func list[T any](items []T) []T { return append(make([]T, 0, len(items)), items...) }

func sorted[T any](items []T, order func(a, b T) int) []T {
	out := list(items)
	slices.SortStableFunc(out, order)
	return out
}
