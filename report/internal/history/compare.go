// Package history compares a run with an earlier one: what is new, what is resolved, and what could not be told.
package history

import (
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// Start marks the findings that have no history as new.
func Start(res *result.Result) {
	for i := range res.Findings {
		if finding := &res.Findings[i]; finding.Status == "" {
			finding.Status, finding.FirstSeen = result.New, res.Run.Time
		}
	}
}

// comparison is a run beside its baseline, indexed for the questions that are asked of each finding.
type comparison struct {
	res       *result.Result
	now, then *coverage
	// earlier holds the baseline's findings and unverified ones, and current this run's findings.
	earlier, current map[string]*result.Finding
	past             map[string]result.PastFinding
	bySubject        map[subject][]*result.Finding
	// hidden holds what the ignore rules hide now, by Application and resource.
	hidden map[result.Location][]hiddenField
	// explained holds the Applications with a finding that accounts for OutOfSync.
	explained map[result.ApplicationID]bool
}

type hiddenField struct {
	rule result.RuleRef
	path string
}

func newComparison(res, baseline *result.Result) *comparison {
	c := &comparison{
		res: res, now: coverageOf(res), then: coverageOf(baseline),
		earlier: earlierFindings(baseline), current: present.ByID(res.Findings), past: pastOf(baseline, res),
		bySubject: map[subject][]*result.Finding{}, hidden: map[result.Location][]hiddenField{}, explained: map[result.ApplicationID]bool{},
	}
	for i := range res.Findings {
		finding := &res.Findings[i]
		if finding.Event != nil {
			continue
		}
		c.bySubject[subjectOf(finding)] = append(c.bySubject[subjectOf(finding)], finding)
		if finding.Category == result.Stuck || finding.Category == result.Other {
			c.explained[finding.Application] = true
		}
	}
	for _, rule := range res.IgnoreRules {
		for _, field := range rule.Hides {
			object := result.Location{Application: field.Application, Resource: withoutUID(field.Resource)}
			c.hidden[object] = append(c.hidden[object], hiddenField{rule.RuleRef, field.Path})
		}
	}
	return c
}

// earlierFindings gives copies, each with its standing in the baseline as Was.
func earlierFindings(baseline *result.Result) map[string]*result.Finding {
	earlier := make(map[string]*result.Finding, len(baseline.Findings)+len(baseline.Unverified))
	for _, finding := range baseline.Unverified {
		finding.Was = result.StandingUnverified
		earlier[finding.ID] = &finding
	}
	for _, finding := range baseline.Findings {
		finding.Was, finding.LastSeen = standingOf(&finding), baseline.Run.Time
		earlier[finding.ID] = &finding
	}
	return earlier
}

// Compare measures res against a reviewed baseline. Account completes its Change.
func Compare(res, baseline *result.Result) {
	if res.Run.Pseudonyms {
		baseline = withoutNames(baseline)
	}
	sortEvents(res, baseline)
	c := newComparison(res, baseline)
	for i := range res.Findings {
		c.settleActors(&res.Findings[i])
		res.Findings[i].Lifecycle = c.lifecycle(&res.Findings[i])
	}
	res.Resolved, res.Unverified = c.sortAbsent()
	res.PastFindings = stillToRemember(res, c.past)
	res.Baseline = &result.Baseline{Time: baseline.Run.Time}
	res.Change = &result.Change{Teams: openBefore(baseline, c.current)}
	res.Trend = append(res.Trend, baseline.Trend...)
}

// lifecycle is for a finding that this run has. It keeps what an earlier review of the run knew from a later baseline.
func (c *comparison) lifecycle(finding *result.Finding) result.Lifecycle {
	life := result.Lifecycle{
		Status: result.New, FirstSeen: finding.FirstSeen, StatusReason: finding.StatusReason,
		CameBack: finding.CameBack, LastResolved: finding.LastResolved,
	}
	if recheck := c.res.Rechecks[finding.ID]; recheck.Status == result.Ongoing {
		life.StatusReason = recheck.Reason
	}
	before := c.earlier[finding.ID]
	if before == nil {
		c.noteReturn(&life, finding.ID)
		return life
	}
	life.Status, life.Was = result.Ongoing, before.Was
	if life.CameBack <= before.CameBack {
		life.FirstSeen, life.CameBack, life.LastResolved = earliest(life.FirstSeen, before.FirstSeen), before.CameBack, before.LastResolved
	}
	// Seeing more of a finding once a gap has closed is no news, unless it is grave.
	if finding.Severity.AtLeast(result.High) || !c.wasPartlyRead(before) {
		life.WorsenedFrom, life.AddedFields = worsening(finding, before)
	}
	return life
}

func (c *comparison) noteReturn(life *result.Lifecycle, id string) {
	past, known := c.past[id]
	if !known {
		return
	}
	times := past.CameBack
	if wasFixed(past.Ending) {
		times++
	}
	if times > life.CameBack {
		life.CameBack, life.LastResolved = times, past.Resolved
	}
}

// wasPartlyRead reports whether the baseline found a finding in spite of a gap that has since closed.
// A fight that it knew only from between two rounds, with no field, counts too.
func (c *comparison) wasPartlyRead(before *result.Finding) bool {
	if before.Check == "controller-fight" && len(before.Fields) == 0 {
		return true
	}
	gap := c.then.whyUnchecked(before)
	return before.Status != result.Unverified && gap != "" && gap != c.now.whyUnchecked(before)
}

func worsening(finding, before *result.Finding) (from result.Severity, addedFields []string) {
	if finding.Severity.Rank() > before.Severity.Rank() {
		from = before.Severity
	}
	known := make(map[string]bool, len(before.Fields))
	for _, field := range before.Fields {
		known[field.Path] = true
	}
	for _, field := range finding.Fields {
		if !known[field.Path] {
			addedFields = append(addedFields, field.Path)
		}
	}
	return from, addedFields
}

// sortAbsent sorts the earlier findings that this run does not have into resolved and unverified.
func (c *comparison) sortAbsent() (resolved, unverified []result.Finding) {
	resolved, unverified = []result.Finding{}, []result.Finding{}
	// What an earlier review of this run carried forward was seen more lately than anything in an older baseline.
	carried := present.ByID(c.res.Unverified)
	for _, finding := range c.res.Unverified {
		if finding.Was = ""; c.earlier[finding.ID] != nil {
			finding.Was = c.earlier[finding.ID].Was
		}
		unverified = append(unverified, finding)
	}
	for id, before := range c.earlier {
		// An event is told once. It has no cause that could go.
		if c.current[id] != nil || carried[id] != nil || before.Event != nil {
			continue
		}
		if finding := c.absent(*before); finding.Status == result.Resolved {
			resolved = append(resolved, finding)
		} else {
			unverified = append(unverified, finding)
		}
	}
	return resolved, unverified
}

func (c *comparison) absent(finding result.Finding) result.Finding {
	life := result.Lifecycle{
		Status: result.Unverified, FirstSeen: finding.FirstSeen, LastSeen: finding.LastSeen,
		Was: finding.Was, CameBack: finding.CameBack, LastResolved: finding.LastResolved,
	}
	if past, known := c.past[finding.ID]; known {
		// This run, or one since the baseline, has already seen it end.
		life.Ending = &past.Ending
	} else {
		life.Ending, life.StatusReason = c.outcome(&finding)
	}
	if life.Ending != nil {
		life.Status, life.StatusReason = result.Resolved, endingSentences[life.Ending.How]
	}
	if application, exists := c.now.applications[finding.Application]; exists {
		finding.Team = application.Team
	}
	finding.Lifecycle = life
	return finding
}

func earliest(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
