package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

func higher(a, b result.Severity) result.Severity {
	if a.AtLeast(b) {
		return a
	}
	return b
}

func lower(a, b result.Severity) result.Severity {
	if a.AtLeast(b) {
		return b
	}
	return a
}

// enumerate gives "a, b and c", or "a, b and 3 more" beyond most.
func enumerate(items []string, most int) string {
	items = slices.Compact(slices.Clone(items))
	switch {
	case len(items) <= 1:
		return strings.Join(items, "")
	case len(items) > most+1:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func capitalise(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func inCommit(commit *result.Commit) string {
	if commit == nil {
		return ""
	}
	return fmt.Sprintf(" in commit %.7s (%q)", commit.SHA, commit.Subject)
}

func span(length time.Duration) string {
	if length >= 48*time.Hour {
		return fmt.Sprintf("%d days", length/(24*time.Hour))
	}
	if length >= 2*time.Hour {
		return fmt.Sprintf("%d hours", length/time.Hour)
	}
	return fmt.Sprintf("%d minutes", length/time.Minute)
}

var (
	wrapping = regexp.MustCompile(`error when \w+ "/[^"]*": |rpc error: code = \w+ desc = |one or more objects failed to apply[^:]*, reason: `)
	spaces   = regexp.MustCompile(`\s+`)
)

// quote gives one of Argo CD's messages on one line, without its wrapping. A long one keeps both ends, as the cause
// often comes last.
func quote(message string) string {
	runes := []rune(strings.TrimSpace(spaces.ReplaceAllString(wrapping.ReplaceAllString(message, ""), " ")))
	if len(runes) > 600 {
		return "“" + string(runes[:300]) + " … " + string(runes[len(runes)-300:]) + "”"
	}
	return "“" + string(runes) + "”"
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var wordPattern = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

// wordsOf splits a field's or a parameter's name, such as global.imageTag or IMAGE_TAG, into lower-case words.
func wordsOf(name string) []string {
	words := wordPattern.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}
