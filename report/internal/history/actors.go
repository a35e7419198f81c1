package history

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// logLag is how far an audit log may end before a run and still count as reaching it.
const logLag = 15 * time.Minute

// settleActors adds to a finding what the baseline tells of who made it.
func (c *comparison) settleActors(finding *result.Finding) {
	if before := c.earlier[finding.ID]; before != nil {
		carryActors(finding, before)
	} else if c.onlyCandidateDidIt(finding) {
		actor := finding.Doubt.Candidates[len(finding.Doubt.Candidates)-1]
		if actor.Confidence = result.Likely; len(finding.Fields) == 1 {
			actor.Paths = unnamedPaths(finding)
		}
		finding.Actors, finding.Doubt = []result.Actor{actor}, nil
	}
}

// carryActors keeps the actors of the fields that have not changed, for when the log no longer has their requests.
func carryActors(finding, before *result.Finding) {
	if finding.Resource == nil || before.Resource == nil || finding.Resource.UID != before.Resource.UID {
		return
	}
	unnamed, found := unnamedPaths(finding), finding.Actors
	for _, actor := range before.Actors {
		// An actor with no paths set one of the fields, or made or deleted the whole object.
		paths := actor.Paths
		if len(paths) == 0 {
			paths = unnamedPaths(before)
		}
		kept, untouched := standing(finding, before, paths)
		kept = slices.DeleteFunc(kept, func(path string) bool { return !slices.Contains(unnamed, path) })
		stands := len(kept) > 0
		if len(actor.Paths) > 0 {
			actor.Paths = kept
		} else {
			isFound := slices.ContainsFunc(found, func(other result.Actor) bool { return len(other.Paths) == 0 })
			stands = len(kept) == len(paths) && !isFound
		}
		if actor.Carried = true; !untouched {
			actor.Confidence = result.Likely
		}
		if stands {
			finding.Actors = append(slices.Clone(finding.Actors), actor)
		}
	}
	if len(finding.Actors) == len(found) {
		return
	}
	slices.SortStableFunc(finding.Actors, func(a, b result.Actor) int { return a.Time.Compare(b.Time) })
	knownAsBefore := before.Doubt == nil && slices.Equal(unnamedPaths(finding), unnamedPaths(before))
	if knownAsBefore || len(unnamedPaths(finding)) == 0 {
		finding.Doubt = nil
	}
}

// standing gives those of the paths that have the value they had, and whether their managers' times are the same too.
func standing(finding, before *result.Finding, paths []string) (kept []string, untouched bool) {
	untouched = true
	for _, now := range finding.Fields {
		at := slices.IndexFunc(before.Fields, func(field result.Field) bool { return field.Path == now.Path })
		if at < 0 || !slices.Contains(paths, now.Path) {
			continue
		}
		then := before.Fields[at]
		sameStamps := slices.EqualFunc(now.Managers, then.Managers, func(a, b result.Manager) bool { return a.Name == b.Name && a.Time.Equal(b.Time) })
		// Without a lasting mask key only managedFields shows that a secret value has stayed.
		stampsTell := sameStamps && len(now.Managers) > 0 && !mask.Comparable(compact(now.Live), compact(then.Live))
		if stampsTell || compact(now.Live) == compact(then.Live) {
			kept, untouched = append(kept, now.Path), untouched && sameStamps
		}
	}
	return kept, untouched
}

// compact undoes the indentation and escaping that a stored report has.
func compact(value []byte) string {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)     // An absent value is null.
	text, _ := json.Marshal(decoded) // It came from JSON.
	return string(text)
}

func unnamedPaths(finding *result.Finding) (paths []string) {
	for _, field := range finding.Fields {
		if !slices.ContainsFunc(finding.Actors, func(actor result.Actor) bool { return slices.Contains(actor.Paths, field.Path) }) {
			paths = append(paths, field.Path)
		}
	}
	return paths
}

// onlyCandidateDidIt reports whether the baseline settles a doubt of a log that starts too late: the fields did not
// differ then, the log is whole from then on, and one user fits.
func (c *comparison) onlyCandidateDidIt(finding *result.Finding) bool {
	doubt, since := finding.Doubt, c.then.run.Time
	madeInCluster := finding.Check == "unmanaged-field" || finding.Check == "ignored-cluster-change"
	if !madeInCluster || len(finding.Actors) > 0 || doubt == nil {
		return false
	}
	if doubt.Reason != result.BeforeLog || len(doubt.Candidates) == 0 {
		return false
	}
	last := doubt.Candidates[len(doubt.Candidates)-1]
	oneUser := !slices.ContainsFunc(doubt.Candidates, func(other result.Actor) bool { return other.User != last.User || other.ARN != last.ARN })
	// A write that the log lacks would have left a later time.
	laterWrite := slices.ContainsFunc(finding.Fields, func(field result.Field) bool {
		return slices.ContainsFunc(field.Managers, func(m result.Manager) bool { return m.Time.After(last.Time.Add(time.Second)) })
	})
	fits := oneUser && !laterWrite && last.Time.After(since)
	return fits && c.logIsWholeSince(finding.Cluster, since) && c.wasSeenClean(finding)
}

func (c *comparison) logIsWholeSince(cluster string, since time.Time) bool {
	return slices.ContainsFunc(c.res.Run.AuditLogs, func(log result.AuditLog) bool {
		reaches := !log.From.IsZero() && !log.From.After(since) && c.res.Run.Time.Sub(log.To) <= logLag
		damaged := log.Unreadable > 0 || slices.ContainsFunc(log.Holes, func(hole result.Period) bool { return hole.To.After(since) })
		return log.Cluster == cluster && reaches && !damaged
	})
}

// wasSeenClean reports whether the baseline looked at a finding's fields, and found nothing there under any check.
func (c *comparison) wasSeenClean(finding *result.Finding) bool {
	_, wasListed := c.then.applications[finding.Application]
	if !wasListed || c.then.whyUnchecked(finding) != "" || len(c.then.run.DisabledChecks) > 0 {
		return false
	}
	for _, earlier := range c.earlier {
		if earlier.Event != nil || subjectOf(earlier) != subjectOf(finding) {
			continue
		}
		if len(earlier.Fields) == 0 || slices.ContainsFunc(finding.Fields, func(field result.Field) bool { return touches(earlier, field.Path) }) {
			return false
		}
	}
	return true
}
