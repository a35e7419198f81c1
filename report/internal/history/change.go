package history

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
)

func standingOf(finding *result.Finding) result.Standing {
	switch {
	case finding.Status == result.Unverified:
		return result.StandingUnverified
	case finding.Severity == result.Info:
		return result.StandingInfo
	case finding.Waived():
		return result.StandingWaived
	}
	return result.StandingOpen
}

// openBefore counts the baseline's open findings by team. current holds the IDs of this run's findings.
func openBefore(baseline *result.Result, current map[string]*result.Finding) map[string]result.OpenBefore {
	teams := map[string]result.OpenBefore{}
	for i := range baseline.Findings {
		finding := &baseline.Findings[i]
		if standingOf(finding) != result.StandingOpen {
			continue
		}
		count := teams[finding.Team]
		if count.Open++; finding.Event != nil && current[finding.ID] == nil {
			count.Events++
		}
		teams[finding.Team] = count
	}
	return teams
}

// Account gives each finding its Move, and adds them up in res.Change. The waivers must have been applied.
func Account(res *result.Result) {
	if res.Baseline == nil || res.Change == nil {
		res.Change = nil
		return
	}
	change := &result.Change{Came: map[result.Move]int{}, Went: map[result.Move]int{}, Teams: map[string]result.OpenBefore{}}
	count := func(moves map[result.Move]int, move result.Move, n int) {
		if move != "" && n > 0 {
			moves[move] += n
		}
	}
	// unaccounted ends as what was open in the baseline and is nowhere in res, less what is in res and was not ours.
	unaccounted := 0
	for team, before := range res.Change.Teams {
		if res.OnlyTeams == nil || slices.Contains(res.OnlyTeams, team) {
			change.Teams[team], change.Before = before, change.Before+before.Open
			unaccounted += before.Open - before.Events
			count(change.Went, result.MovedPastEvent, before.Events)
		}
	}
	for _, findings := range [][]result.Finding{res.Findings, res.Unverified, res.Resolved} {
		for i := range findings {
			finding := &findings[i]
			if finding.Was == result.StandingOpen {
				unaccounted--
			}
			if finding.Status != result.Resolved && standingOf(finding) == result.StandingOpen {
				finding.Move, change.After = arrival(finding), change.After+1
				count(change.Came, finding.Move, 1)
			} else {
				finding.Move = departure(finding)
				count(change.Went, finding.Move, 1)
			}
		}
	}
	count(change.Went, result.MovedTeam, unaccounted)
	count(change.Came, result.MovedTeam, -unaccounted)
	res.Change = change
}

// arrival is for a finding that is open.
func arrival(finding *result.Finding) result.Move {
	switch {
	case finding.Was == result.StandingOpen:
		return ""
	case finding.Was == result.StandingUnverified:
		return result.MovedSeenAgain
	case finding.Was == result.StandingInfo:
		return result.MovedFromInfo
	case finding.Was != result.StandingWaived:
		return result.MovedNew
	case len(finding.ExpiredWaivers) > 0:
		return result.MovedWaiverExpired
	case len(finding.OutgrownWaivers) > 0:
		return result.MovedWaiverOutgrown
	}
	return result.MovedWaiverRemoved
}

// departure is for a finding that is not open.
func departure(finding *result.Finding) result.Move {
	switch {
	case finding.Was != result.StandingOpen:
		return ""
	case finding.Status == result.Resolved:
		return result.MovedResolved
	case finding.Status == result.Unverified:
		return result.MovedUnverified
	case finding.Severity == result.Info:
		return result.MovedToInfo
	}
	return result.MovedWaived
}
