// Package wildcard matches patterns in which only "*" is special. Fields' paths are full of what other globs take for
// syntax: brackets, slashes and dots.
package wildcard

import (
	"strings"

	"github.com/tidwall/match"
)

var escapeAllButStars = strings.NewReplacer(`\`, `\\`, `?`, `\?`)

// Match reports whether text fits the pattern, in which "*" stands for any text.
func Match(pattern, text string) bool { return match.Match(text, escapeAllButStars.Replace(pattern)) }

var escapeAllButEscapedStars = strings.NewReplacer(`\*`, `\*`, `\`, `\\`, `?`, `\?`)

// MatchEscaped is Match for a pattern in which `\*` stands for a star itself. Any other backslash is plain text.
func MatchEscaped(pattern, text string) bool {
	return match.Match(text, escapeAllButEscapedStars.Replace(pattern))
}

// Escape gives the pattern that MatchEscaped fits to text alone.
func Escape(text string) string { return strings.ReplaceAll(text, "*", `\*`) }
