// Package history compares a run with an earlier one: what is new, what is resolved, and what could not be told.
package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const ownClusterServer = "https://kubernetes.default.svc"

// Start marks the findings that have no history as new.
func Start(res *result.Result) {
	for i := range res.Findings {
		if finding := &res.Findings[i]; finding.Status == "" {
			finding.Status, finding.FirstSeen = result.New, res.Run.Time
		}
	}
}

// Mismatch says why baseline cannot be an earlier run of the installation in res, or gives nothing.
func Mismatch(res, baseline *result.Result) string {
	const other = "it is from another Argo CD installation"
	now, then := res.Run.ArgoCD, baseline.Run.ArgoCD
	uid, earlierUID := ownClusterUID(res), ownClusterUID(baseline)
	identified := uid != "" && earlierUID != ""
	switch {
	case differ(now.Namespace, then.Namespace):
		return fmt.Sprintf("%s (in namespace %s, not %s)", other, then.Namespace, now.Namespace)
	case differ(uid, earlierUID):
		return fmt.Sprintf("%s (on the cluster with UID %s, not %s)", other, earlierUID, uid)
	case !identified && differ(now.URL, then.URL):
		return fmt.Sprintf("%s (at %s, not %s)", other, then.URL, now.URL)
	case !identified && strangers(res.Applications, baseline.Applications):
		return other + " (the two have no Application in common)"
	case baseline.Run.Time.After(res.Run.Time):
		return fmt.Sprintf("it is from %s, later than this run's %s", present.Moment(baseline.Run.Time), present.Moment(res.Run.Time))
	}
	return ""
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

func ownClusterUID(res *result.Result) string {
	for _, cluster := range res.Run.Clusters {
		if cluster.Server == ownClusterServer {
			return cluster.UID
		}
	}
	return ""
}

func strangers(now, then []result.Application) bool {
	known := make(map[result.ApplicationID]bool, len(now))
	for _, application := range now {
		known[application.ID] = true
	}
	return len(now) > 0 && len(then) > 0 &&
		!slices.ContainsFunc(then, func(application result.Application) bool { return known[application.ID] })
}

// Compare measures res against a reviewed baseline.
func Compare(res, baseline *result.Result) {
	earlier := earlierFindings(baseline)
	now, then := newSight(res), newSight(baseline)
	for i := range res.Findings {
		finding := &res.Findings[i]
		before := earlier[finding.ID]
		finding.Lifecycle = lifecycle(finding, before)
		if finding.Worsened() && !finding.Severity.AtLeast(result.High) && wasGlimpsed(before, now, then) {
			finding.WorsenedFrom, finding.AddedFields = "", nil
		}
		delete(earlier, finding.ID)
	}
	// What an earlier review carried forward was seen more lately than anything in an older baseline.
	for _, carried := range res.Unverified {
		earlier[carried.ID] = &carried
	}
	settle(res, earlier, now)
	res.Baseline = &result.Baseline{Time: baseline.Run.Time}
	res.Trend = append(res.Trend, baseline.Trend...)
}

// wasGlimpsed reports whether the baseline saw a finding through a gap that has since closed. Seeing more of it now is
// then no news, unless it is grave.
func wasGlimpsed(before *result.Finding, now, then *sight) bool {
	obstacle := then.obstacle(before)
	return before.Status != result.Unverified && obstacle != "" && obstacle != now.obstacle(before)
}

func earlierFindings(baseline *result.Result) map[string]*result.Finding {
	earlier := make(map[string]*result.Finding, len(baseline.Findings)+len(baseline.Unverified))
	for _, finding := range baseline.Unverified {
		earlier[finding.ID] = &finding
	}
	for _, finding := range baseline.Findings {
		finding.LastSeen = baseline.Run.Time
		earlier[finding.ID] = &finding
	}
	return earlier
}

func lifecycle(finding, before *result.Finding) result.Lifecycle {
	if before == nil {
		return result.Lifecycle{Status: result.New, FirstSeen: finding.FirstSeen}
	}
	life := result.Lifecycle{Status: result.Ongoing, FirstSeen: earliest(finding.FirstSeen, before.FirstSeen)}
	if finding.Severity.Rank() > before.Severity.Rank() {
		life.WorsenedFrom = before.Severity
	}
	known := make(map[string]bool, len(before.Fields))
	for _, field := range before.Fields {
		known[field.Path] = true
	}
	for _, field := range finding.Fields {
		if !known[field.Path] {
			life.AddedFields = append(life.AddedFields, field.Path)
		}
	}
	return life
}

// settle sorts the earlier findings that this run does not have into resolved and unverified.
func settle(res *result.Result, absent map[string]*result.Finding, seen *sight) {
	res.Resolved, res.Unverified = []result.Finding{}, []result.Finding{}
	for _, finding := range absent {
		finding.Lifecycle = result.Lifecycle{FirstSeen: finding.FirstSeen, LastSeen: finding.LastSeen}
		application, exists := seen.applications[finding.Application]
		if exists {
			finding.Team = application.Team
		}
		if reason := seen.obstacle(finding); reason != "" {
			finding.Status, finding.StatusReason = result.Unverified, reason
			res.Unverified = append(res.Unverified, *finding)
			continue
		}
		finding.Status = result.Resolved
		if finding.Application != "" && !exists {
			finding.StatusReason = "The Application no longer exists."
		}
		res.Resolved = append(res.Resolved, *finding)
	}
}

func earliest(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
