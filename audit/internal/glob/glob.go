// Package glob matches patterns as Argo CD does: "*" crosses "/" and ".", and a bad pattern matches nothing.
package glob

import (
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"

	"github.com/driftaudit/driftaudit/internal/wildcard"
)

var compiled sync.Map

// Match reports whether text fits the pattern.
func Match(pattern, text string) bool {
	if !strings.ContainsAny(pattern, `*?[{\`) {
		return pattern == text
	}
	cached, found := compiled.Load(pattern)
	if !found {
		cached, _ = glob.Compile(pattern)
		compiled.Store(pattern, cached)
	}
	matcher, valid := cached.(glob.Glob)
	return valid && matcher.Match(text)
}

// Any reports whether text fits one of the patterns.
func Any(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, text) })
}

// Check says what is wrong with a pattern.
func Check(pattern string) error {
	_, err := glob.Compile(pattern)
	return err
}

// Covers reports whether a field's path, or a node above it, fits a pattern in which only "*" is special.
func Covers(pattern, path string) bool {
	// Most paths end here, and the tables are long.
	for literal := range strings.SplitSeq(pattern, "*") {
		if !strings.Contains(path, literal) {
			return false
		}
	}
	return wildcard.Match(pattern, path) || wildcard.Match(pattern+".*", path) || wildcard.Match(pattern+"[*", path)
}
