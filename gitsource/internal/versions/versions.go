// Package versions picks among tags and chart versions.
package versions

import "github.com/Masterminds/semver/v3"

// IsRange reports whether revision is a constraint. A plain version, such as 1.2, is a name and not a range.
func IsRange(revision string) bool {
	if _, err := semver.NewVersion(revision); err == nil {
		return false
	}
	_, err := semver.NewConstraint(revision)
	return err == nil
}

// Highest gives the highest of names that meets the constraint. Of equals, such as 1.0.0 and v1.0.0, the first wins.
func Highest(constraint string, names []string) (string, bool) {
	wanted, err := semver.NewConstraint(constraint)
	if err != nil {
		return "", false
	}
	var best *semver.Version
	for _, name := range names {
		version, err := semver.NewVersion(name)
		inRange := err == nil && wanted.Check(version)
		if inRange && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", false
	}
	return best.Original(), true
}
