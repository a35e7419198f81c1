package check

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// closest gives the candidate that a word is most likely a slip for, or "".
func closest(word string, candidates []string) string {
	best, bestDistance := "", 1+min(len(word)/4, 2)
	for _, candidate := range candidates {
		if distance := editDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < bestDistance && candidate != word {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// editDistance counts a swap of two neighbours as one edit.
func editDistance(a, b string) int {
	if len(a) > 253 || len(b) > 253 {
		return max(len(a), len(b))
	}
	return edlib.OSADamerauLevenshteinDistance(a, b)
}
