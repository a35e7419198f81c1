package present

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Figures are the counts of findings that every output shows. None but Info counts a finding of severity info.
type Figures struct {
	Open, New, Worse, Reopened   int
	Waived, Unverified, Resolved int
	// Replaced is the part of Resolved that became other findings.
	Replaced int
	// Info counts this run's findings of severity info, waived or not.
	Info int
}

// FiguresOf is the one place that turns totals into what people read.
func FiguresOf(sum result.Totals) Figures {
	return Figures{
		Open: Total(sum.Open), New: Total(sum.New), Worse: Total(sum.Worsened), Reopened: Total(sum.Reopened),
		Waived: Total(sum.Waived), Unverified: Total(sum.Unverified), Resolved: Total(sum.Resolved), Replaced: Total(sum.Replaced),
		Info: sum.Open.Info + sum.Waived.Info,
	}
}

// Total adds up the severities above info.
func Total(counts result.Counts) int { return counts.AtLeast(result.Low) }

// Step is one term of the sum that leads from the last run's open findings to this run's.
type Step struct {
	Move  result.Move
	Count int
	// Sign is "+" or "−".
	Sign, Label string
}

// HasFindings is false for a step whose findings are not in this result.
func (s Step) HasFindings() bool {
	return s.Move != result.MovedPastEvent && s.Move != result.MovedTeam
}

var moveLabels = []struct {
	move  result.Move
	label string
}{
	{result.MovedNew, "new"},
	{result.MovedWaiverExpired, "reopened by an expired waiver"},
	{result.MovedWaiverOutgrown, "reopened by outgrowing a waiver"},
	{result.MovedWaiverRemoved, "reopened by a removed waiver"},
	{result.MovedSeenAgain, "no longer unverified"},
	{result.MovedFromInfo, "raised from info"},
	{result.MovedResolved, "resolved"},
	{result.MovedWaived, "newly waived"},
	{result.MovedUnverified, "newly unverified"},
	{result.MovedToInfo, "lowered to info"},
	{result.MovedPastEvent, "reported last time as an event"},
	{result.MovedTeam, "moved between teams"},
}

// MoveLabel words a move, or gives nothing for none.
func MoveLabel(move result.Move) string {
	for _, known := range moveLabels {
		if known.move == move {
			return known.label
		}
	}
	return ""
}

// Steps lists what came, and then what went. A first run has none.
func Steps(res *result.Result) []Step {
	if res.Change == nil {
		return nil
	}
	var came, went []Step
	for _, known := range moveLabels {
		if n := res.Change.Came[known.move]; n > 0 {
			came = append(came, Step{known.move, n, "+", known.label})
		}
		if n := res.Change.Went[known.move]; n > 0 {
			went = append(went, Step{known.move, n, "−", known.label})
		}
	}
	return append(came, went...)
}

// Sum gives "42 open before + 4 new − 3 resolved = 43 open now", or nothing where there are no steps.
func Sum(res *result.Result) string {
	steps := Steps(res)
	if len(steps) == 0 {
		return ""
	}
	terms := []string{Number(res.Change.Before) + " open before"}
	for _, step := range steps {
		terms = append(terms, step.Sign, Number(step.Count), step.Label)
	}
	return Join(". ", strings.Join(terms, " ")+" = "+Number(res.Change.After)+" open now", ResolvedBesides(res))
}

// ResolvedBesides explains why the verdict has more resolved findings than the sum, or gives nothing.
func ResolvedBesides(res *result.Result) string {
	if res.Change == nil {
		return ""
	}
	if n := Total(res.Totals.Resolved) - res.Change.Went[result.MovedResolved]; n > 0 {
		return fmt.Sprintf("Also resolved: %s that had been waived or unverified", Count(n, "finding"))
	}
	return ""
}

// CameBack gives "came back" or "came back 3 times", or nothing.
func CameBack(times int) string {
	switch times {
	case 0:
		return ""
	case 1:
		return "came back"
	}
	return "came back " + Number(times) + " times"
}

var endingLabels = map[result.EndedBy]string{
	result.EndedUndone: "undone in the cluster", result.EndedDeclared: "declared in Git", result.EndedSynced: "synced",
	result.EndedGitChanged: "changed in Git", result.EndedHidden: "hidden by a new rule", result.EndedReplaced: "became another finding",
	result.EndedRuleChanged: "rule changed", result.EndedObjectGone: "object is gone", result.EndedApplicationGone: "Application is gone",
	result.EndedNoise: "set aside as noise", result.EndedCleared: "cause is gone",
}

// Ending says in a few words how a finding ended, or gives nothing where that was not recorded.
func Ending(ending *result.Ending) string {
	if ending == nil {
		return ""
	}
	return endingLabels[ending.How]
}

// Endings gives "declared in Git" for findings that all ended so, and else "2 declared in Git, 1 synced".
func Endings(findings []*result.Finding) string {
	counts := map[string]int{}
	for _, finding := range findings {
		counts[Ending(finding.Ending)]++
	}
	delete(counts, "")
	var parts []string
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		if counts[label] == len(findings) {
			return label
		}
		parts = appendCount(parts, counts[label], label)
	}
	return strings.Join(parts, ", ")
}
