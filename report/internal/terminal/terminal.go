// Package terminal prints a result as a screenful of text.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	maxGroups     = 8
	maxSummary    = 170
	maxBlindSpots = 5
	maxWarnings   = 5
	maxLocations  = 10
	maxReason     = 300
)

// Write prints the summary of a reviewed result.
func Write(w io.Writer, res *result.Result, style Style) error {
	s := &screen{Style: style}
	s.header(res)
	s.warnings(res)
	s.blindSpots(res)
	s.groups(res)
	if res.Upgrade != nil {
		s.upgrade(res.Upgrade)
	}
	if res.WhatIf != nil {
		s.whatIf(res.WhatIf)
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s *screen) header(res *result.Result) {
	s.print(0, bold, present.Verdict(res))
	s.print(2, plain, present.Coverage(res.Totals.Applications))
	s.print(2, plain, present.Standing(res.Totals))
	if res.Baseline != nil {
		s.print(2, dim, "Compared with the run of "+present.Moment(res.Baseline.Time))
	}
	logs, _ := present.Head(res.Run.AuditLogs, maxBlindSpots)
	for _, log := range logs {
		s.print(2, dim, "Audit log of "+log.Cluster+": "+present.LogCoverage(res, log))
	}
	if sum := present.Sum(res); sum != "" {
		s.print(2, plain, sum)
	}
	if attention := present.WaiverAttention(res); attention != "" {
		s.print(2, yellow, "Waivers: "+attention)
	}
	if present.Disagrees(res.Run.Agreement) {
		s.print(2, yellow, present.Agreement(res.Run.Agreement))
	}
	if res.Run.Incomplete != "" {
		s.print(2, red, "The run stopped early, so nothing counts as resolved: "+res.Run.Incomplete)
	}
}

func (s *screen) warnings(res *result.Result) {
	warnings, rest := present.Head(res.Warnings, maxWarnings)
	if len(warnings) > 0 {
		s.heading("Warnings")
	}
	for _, warning := range warnings {
		s.item(yellow, warning)
	}
	s.more(rest, "warning")
}

func (s *screen) blindSpots(res *result.Result) {
	spots, rest := present.Head(present.BlindSpots(res), maxBlindSpots)
	if len(spots) > 0 {
		s.heading("Could not look")
	}
	for _, spot := range spots {
		s.item(plain, spot.Where()+": "+present.Shorten(spot.Reason, maxReason))
	}
	s.more(rest, "reason")
}

func (s *screen) groups(res *result.Result) {
	groups, rest := present.Head(present.AlarmingGroups(res), maxGroups)
	if len(groups) == 0 {
		return
	}
	s.heading(present.GroupsTitle(res))
	findings := present.ByID(res.Findings)
	for _, group := range groups {
		label := fmt.Sprintf("  %-9s ", strings.ToUpper(string(group.Severity)))
		s.hang(label, severityColor(group.Severity), bold, group.Cause)
		lead := findings[group.Findings[0]]
		s.print(len(label), dim, present.Join(" · ", present.GroupNews(res, group), group.Check, present.GroupReach(group, lead)))
		s.print(len(label), plain, present.Shorten(lead.Summary, maxSummary))
		if who := present.Who(lead); who != "" && lead.Event == nil {
			s.print(len(label), plain, "Who: "+present.Shorten(who, maxSummary))
		}
	}
	s.more(rest, "cause")
}

func (s *screen) whatIf(whatIf *result.WhatIf) {
	s.heading("What if " + strings.Join(whatIf.Proposal, ", ") + " were applied")
	for _, problem := range whatIf.Problems {
		s.item(red, problem)
	}
	for _, effect := range present.Effects(whatIf) {
		if len(effect.Locations) == 0 {
			s.print(2, dim, effect.Title+" nothing.")
			continue
		}
		s.print(2, yellow, effect.Title+":")
		locations, rest := present.Head(effect.Locations, maxLocations)
		for _, location := range locations {
			s.item(plain, present.Location(location))
		}
		s.more(rest, "field")
	}
}

func (s *screen) more(n int, noun string) {
	if n > 0 {
		s.print(2, dim, "and "+present.Count(n, "more "+noun)+" in the report")
	}
}
