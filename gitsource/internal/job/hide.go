package job

import (
	"cmp"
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
