package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// HasLines reports whether a value is, or holds, a text of several lines.
func HasLines(value any) bool {
	for _, child := range kube.Map(value) {
		if HasLines(child) {
			return true
		}
	}
	return strings.Contains(strings.TrimRight(kube.String(value), "\r\n"), "\n") || slices.ContainsFunc(kube.List(value), HasLines)
}

// DifferingLines gives two texts with each run of the lines that they share replaced by its count. A file in a
// ConfigMap can hold a credential that no pattern knows, and a change elsewhere in it is no reason to show that.
func DifferingLines(a, b string) (string, string) {
	left, right := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))
	var onlyLeft, onlyRight strings.Builder
	var next place
	run := 0
	endRun := func() {
		if run == 0 {
			return
		}
		fold := fmt.Sprintf("… %d equal lines …\n", run)
		if run == 1 {
			fold = "… 1 equal line …\n"
		}
		onlyLeft.WriteString(fold)
		onlyRight.WriteString(fold)
		run = 0
	}
	writeUpTo := func(end place) {
		if end != next {
			endRun()
			onlyLeft.WriteString(strings.Join(left[next.left:end.left], ""))
			onlyRight.WriteString(strings.Join(right[next.right:end.right], ""))
		}
	}
	for _, shared := range sharedLines(left, right) {
		writeUpTo(shared)
		next, run = place{shared.left + 1, shared.right + 1}, run+1
	}
	writeUpTo(place{len(left), len(right)})
	endRun()
	if a != b && onlyLeft.String() == onlyRight.String() {
		return onlyLeft.String() + ending(a), onlyRight.String() + ending(b)
	}
	return onlyLeft.String(), onlyRight.String()
}

// ending describes what sharedLines passes over.
func ending(text string) string {
	last := "no line break at the end"
	if strings.HasSuffix(text, "\n") {
		last = "a line break at the end"
	}
	return fmt.Sprintf("… CRLF on %d of them, %s …\n", strings.Count(text, "\r\n"), last)
}

// place is a line's index in each of two texts.
type place struct{ left, right int }

// sharedLines aligns two texts, whatever their line breaks. Lines that only one has are set aside first, as the
// alignment takes time by the number of differences.
func sharedLines(left, right []string) []place {
	// The library aligns characters. Those from here up have no gaps.
	const firstCode = 0x10000
	inLeft, codes := map[string]bool{}, map[string]rune{}
	bare := func(line string) string { return strings.TrimRight(line, "\r\n") }
	for _, line := range left {
		inLeft[bare(line)] = true
	}
	next := rune(firstCode)
	for _, line := range right {
		if inLeft[bare(line)] && codes[bare(line)] == 0 {
			codes[bare(line)] = next
			next++
		}
	}
	encode := func(lines []string) (text []rune, indexes []int) {
		for i, line := range lines {
			if code := codes[bare(line)]; code != 0 {
				text, indexes = append(text, code), append(indexes, i)
			}
		}
		return text, indexes
	}
	a, leftIndexes := encode(left)
	b, rightIndexes := encode(right)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A replay must give the same.
	var shared []place
	var at place
	for _, part := range differ.DiffMainRunes(a, b, false) {
		for range part.Text {
			if part.Type == diffmatchpatch.DiffEqual {
				shared = append(shared, place{leftIndexes[at.left], rightIndexes[at.right]})
			}
			if part.Type != diffmatchpatch.DiffInsert {
				at.left++
			}
			if part.Type != diffmatchpatch.DiffDelete {
				at.right++
			}
		}
	}
	return shared
}
