package check

import "strings"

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
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			replace := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			rows[i][j] = min(replace, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}
