package recheck

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// aboutObjectsNotInGit are the checks whose findings without fields are of an object that only the cluster had.
var aboutObjectsNotInGit = []string{"untracked-resource", "orphaned-resource", "copied-tracking", "prune-blocked"}

// mostFieldsFollowed bounds the fields that tell how a finding ended, as each may take a search of its list. Whether it
// has ended is asked of all.
const mostFieldsFollowed = 20

// ending tells how a finding ended, by its resource as that is now.
func ending(finding *result.Finding, r *facts.Resource) result.EndedBy {
	wasOnlyInCluster := slices.Contains(aboutObjectsNotInGit, finding.Check) || (finding.Check == "pending-sync" && finding.Resource.UID != "")
	wasInCluster := wasOnlyInCluster || finding.Resource.UID != "" || len(finding.Fields) > 0
	switch {
	case r.Live == nil && wasInCluster:
		return result.EndedObjectGone
	case r.Live == nil || r.Target == nil:
		return result.EndedCleared
	case len(finding.Fields) > 0:
		return endingOfFields(finding, r)
	case !wasInCluster:
		return result.EndedSynced
	case wasOnlyInCluster:
		return result.EndedDeclared
	}
	return result.EndedCleared
}

func endingOfFields(finding *result.Finding, r *facts.Resource) result.EndedBy {
	var endings []result.EndedBy
	for i, field := range finding.Fields {
		switch d := remainsOf(field, r); {
		case d == nil && i >= mostFieldsFollowed:
		case d == nil:
			endings = append(endings, endingOfField(field, r))
		case d.Ignored() && finding.Rule == nil:
			return result.EndedHidden
		default:
			// The review looks for a finding that has the field now.
			return result.EndedNoise
		}
	}
	slices.Sort(endings)
	endings = slices.Compact(endings)
	cameFromGit := (finding.Writer == "" && finding.Commit != nil) || finding.Check == "ignored-git-change"
	switch {
	case slices.Contains(endings, result.EndedCleared):
		return result.EndedCleared
	case len(endings) > 1:
		return result.EndedGitChanged
	case endings[0] == result.EndedUndone && cameFromGit:
		return result.EndedSynced
	}
	return endings[0]
}

// remainsOf gives the difference that a field still has, or nil. A default that has taken its place is none.
func remainsOf(field result.Field, r *facts.Resource) *facts.Difference {
	paths := facts.Once(r, "paths", func() (paths []string) {
		for _, d := range r.Differences {
			paths = append(paths, d.Path.String())
		}
		return paths
	})
	for i, d := range r.Differences {
		if !overlap(paths[i], field.Path) || d.IsWhole() {
			continue
		}
		unchanged := equals(field.Desired, d.Git()) != facts.No && equals(field.Live, d.Live()) != facts.No
		if d.Noise == nil || unchanged {
			return d
		}
	}
	return nil
}

// overlap reports whether two paths are the same, or one is below the other.
func overlap(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	rest, found := strings.CutPrefix(a, b)
	endsAtAStep := rest == "" || rest[0] == '.' || rest[0] == '['
	return found && endsAtAStep
}

// endingOfField tells which side has moved, for a field in which they now agree.
func endingOfField(field result.Field, r *facts.Resource) result.EndedBy {
	gitStayed := holds(diff.Find(r.Target.Content, r.Schema, field.Path), field.Desired)
	liveStayed := holds(diff.Find(r.Content, r.Schema, field.Path), field.Live)
	switch {
	case gitStayed == facts.Yes:
		return result.EndedUndone
	case liveStayed == facts.Yes:
		return result.EndedDeclared
	case gitStayed == facts.No:
		return result.EndedGitChanged
	case isAbsent(field.Desired) && liveStayed == facts.No:
		// An item that only the cluster had has left its list.
		return result.EndedUndone
	}
	return result.EndedCleared
}

// holds says whether what is found now is an earlier value, which may be that there was none.
func holds(found diff.Found, earlier json.RawMessage) facts.Answer {
	if isAbsent(earlier) {
		switch {
		case len(found.Values) == 0:
			return facts.Yes
		case found.ByPlace:
			return facts.Unknown
		}
		return facts.No
	}
	answer := facts.No
	for _, value := range found.Values {
		switch equals(earlier, value) {
		case facts.Yes:
			return facts.Yes
		case facts.Unknown:
			answer = facts.Unknown
		case facts.No:
		}
	}
	return answer
}

func isAbsent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// equals is Unknown for a value that the report cut short, and for secrets that were masked with different keys.
func equals(earlier json.RawMessage, now any) facts.Answer {
	var then any
	decoder := json.NewDecoder(bytes.NewReader(earlier))
	decoder.UseNumber()
	_ = decoder.Decode(&then) // An absent value stays nil.
	// Both came from JSON, so they encode.
	a, _ := json.Marshal(then)
	b, _ := json.Marshal(now)
	switch {
	case bytes.Equal(a, b):
		return facts.Yes
	case now != nil && bytes.HasSuffix(a, []byte(` bytes in all)"`)), !mask.Comparable(string(a), string(b)):
		return facts.Unknown
	}
	return facts.No
}
