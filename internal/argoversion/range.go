package argoversion

import (
	"fmt"
	"slices"
)

// newestOfLine holds the newest release of each line whose source the table was written from, oldest line first.
var newestOfLine = []Version{{2, 14, 21}, {3, 0, 23}, {3, 1, 16}, {3, 2, 12}, {3, 3, 19}, {3, 4, 19}, {3, 5, 13}, {3, 6, 7}}

// Newest is the newest release that the table knows.
func Newest() Version { return newestOfLine[len(newestOfLine)-1] }

func oldest() Version { return Version{newestOfLine[0][0], newestOfLine[0][1], 0} }

// Caveat says that the table does not reach a release, or is empty.
func (v Version) Caveat() string {
	switch {
	case !v.Known():
	case Newest().Before(v):
		return fmt.Sprintf("Argo CD %s is newer than %s, the newest that this driftaudit knows, and is judged as that. "+
			"What has changed since may be misjudged: upgrade driftaudit.", v, Newest())
	case v.Before(oldest()):
		return fmt.Sprintf("Argo CD %s is older than %s, the oldest that driftaudit knows, so it may be misjudged.", v, oldest())
	}
	return ""
}

// ParseTarget reads a release to upgrade to, which the table must know. A line alone, such as "3.6", means its newest release.
func ParseTarget(text string) (Version, error) {
	version, err := Parse(text)
	if err != nil {
		return Version{}, err
	}
	line := slices.IndexFunc(newestOfLine, version.sameLine)
	switch {
	case line < 0:
		return Version{}, fmt.Errorf("driftaudit does not know Argo CD %s: it knows %s to %s", text, oldest(), Newest())
	case newestOfLine[line].Before(version):
		return Version{}, fmt.Errorf("driftaudit does not know Argo CD %s: the newest that it knows of that line is %s", text, newestOfLine[line])
	case pattern.FindStringSubmatch(text)[3] == "":
		return newestOfLine[line], nil
	}
	return version, nil
}

// Between gives the behaviours that one of two releases has and the other lacks, in the order of the table.
func Between(from, to Version) []*Behaviour {
	return slices.DeleteFunc(slices.Clone(all), func(b *Behaviour) bool { return b.In(from) == b.In(to) })
}

// RenderingSteps gives the releases after from, up to to, at which rendering can change, oldest first. The last is to.
func RenderingSteps(from, to Version) []Version {
	var steps []Version
	for _, behaviour := range all {
		if behaviour.Area == Rendering {
			steps = append(steps, behaviour.since[len(behaviour.since)-1])
		}
	}
	for _, bundle := range bundles {
		steps = append(steps, bundle.since)
	}
	steps = slices.DeleteFunc(steps, func(step Version) bool { return !from.Before(step) || !step.Before(to) })
	slices.SortFunc(steps, func(a, b Version) int { return slices.Compare(a[:], b[:]) })
	return append(slices.Compact(steps), to)
}
