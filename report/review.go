// Package report compares a result with the last run, applies waivers to it, and writes it for people and programs.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/grouping"
	"github.com/driftaudit/driftaudit/report/internal/history"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/report/internal/waiver"
)

const unusedBaselineWarning = "The baseline was not used: "

// ReviewOptions says what to review a result against. Where a field is nil, the result keeps what it has.
type ReviewOptions struct {
	// Baseline is an earlier run. One from another installation, or from a later time, is set aside with a warning.
	Baseline *result.Result
	Waivers  []result.Waiver
}

// Review gives a copy of res in a stable order, with its result.Review and each finding's result.Lifecycle filled in.
// A result may be reviewed again against an older baseline: what is new and resolved is then measured from that one,
// and the ages, the endings, the trend and the unverified findings that the result already has are kept.
func Review(res *result.Result, options ReviewOptions) (*result.Result, error) {
	if options.Baseline != nil {
		if err := checkSchemaVersion(options.Baseline.SchemaVersion); err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
	}
	for i, w := range options.Waivers {
		if err := waiver.Validate(w); err != nil {
			return nil, fmt.Errorf("waiver %d: %w", i+1, err)
		}
	}
	return review(res, options), nil
}

func review(res *result.Result, options ReviewOptions) *result.Result {
	out := normalized(res)
	history.Start(out)
	if options.Baseline != nil {
		compare(out, options.Baseline)
	}
	waivers := options.Waivers
	if waivers == nil {
		for _, use := range out.Waivers {
			waivers = append(waivers, use.Waiver)
		}
	}
	for _, findings := range [][]result.Finding{out.Findings, out.Resolved, out.Unverified} {
		slices.SortStableFunc(findings, byUrgency)
	}
	waiver.Apply(out, waivers)
	summarize(out)
	return out
}

// reviewed lets every writer take a result straight from the audit, or one whose findings a program has filtered.
func reviewed(res *result.Result) *result.Result {
	if len(res.Trend) > 0 && grouping.Fit(res.Groups, res.Findings) {
		return res
	}
	return review(res, ReviewOptions{})
}

func compare(res, baseline *result.Result) {
	res.Warnings = slices.DeleteFunc(res.Warnings, func(warning string) bool {
		return strings.HasPrefix(warning, unusedBaselineWarning)
	})
	if problem := history.Mismatch(res, baseline); problem != "" {
		res.Warnings = append(res.Warnings, unusedBaselineWarning+problem+".")
		return
	}
	if len(res.OnlyTeams) > 0 {
		baseline = ForTeams(baseline, res.OnlyTeams)
	}
	history.Compare(res, reviewed(baseline))
}

func summarize(res *result.Result) {
	history.Account(res)
	res.Totals = totals(res)
	res.Groups = grouping.Open(res.Findings)
	history.Record(res)
}

func byUrgency(a, b result.Finding) int {
	if order := cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Application, b.Application)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(present.Resource(a.Resource), present.Resource(b.Resource)),
		cmp.Compare(a.Check, b.Check), cmp.Compare(a.ID, b.ID))
}

// LoadWaivers reads a waivers file, or a folder of them. Its errors name the file, the line and the cause.
func LoadWaivers(path string) ([]result.Waiver, error) { return waiver.Load(path) }
