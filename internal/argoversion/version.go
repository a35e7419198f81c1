// Package argoversion is the one place that says how releases of Argo CD differ. Rendering, judging, the upgrade
// preview and docs/versions.md all read it.
package argoversion

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Version is major, minor and patch. The zero value is a version that is not known, and behaves as the newest.
type Version [3]int

var pattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:$|[-+_])`)

// Parse reads "3.5", "v3.5.1" or "3.5.1-rc2".
func Parse(text string) (Version, error) {
	parts := pattern.FindStringSubmatch(text)
	if parts == nil || parts[1] == "0" {
		return Version{}, fmt.Errorf("%q is not an Argo CD version such as 3.5.1", text)
	}
	var version Version
	for i := range version {
		version[i], _ = strconv.Atoi(parts[i+1])
	}
	return version, nil
}

// Known is false for the zero value.
func (v Version) Known() bool { return v != Version{} }

// String is empty for the zero value.
func (v Version) String() string {
	if !v.Known() {
		return ""
	}
	return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
}

// Before reports whether v is an earlier release than other.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (v Version) sameLine(other Version) bool { return v[0] == other[0] && v[1] == other[1] }

// Has reports whether v has a change, given the first release with it on each line, oldest first.
func (v Version) Has(firstReleases ...Version) bool {
	if !v.Known() || !v.Before(firstReleases[len(firstReleases)-1]) {
		return true
	}
	return slices.ContainsFunc(firstReleases, func(first Version) bool { return v.sameLine(first) && !v.Before(first) })
}
