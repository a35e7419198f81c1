package job

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// shortestHidden spares values so short that they would also match ordinary words.
const shortestHidden = 6

// Hider takes the given values out of a message.
func Hider(values []string) *strings.Replacer {
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestHidden {
			pairs = append(pairs, value, "[value]")
		}
	}
	return strings.NewReplacer(pairs...)
}

var userInfo = regexp.MustCompile(`(\w+://).*@`)

// Redact drops the parts of a URL that can hold a secret.
func Redact(address string) string {
	address, _, _ = strings.Cut(userInfo.ReplaceAllString(address, "$1"), "?")
	return address
}
