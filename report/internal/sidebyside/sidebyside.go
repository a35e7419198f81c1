// Package sidebyside marks where two values differ, and folds away what a reader need not see.
package sidebyside

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/driftaudit/driftaudit/report/internal/present"
)

const (
	// contextLines and contextCharacters say how much equal text stays on each side of a fold.
	contextLines      = 3
	contextCharacters = 240
	maxCharacters     = 4000
	// maxLinesToAlign bounds the line diff, which is quadratic at worst.
	maxLinesToAlign = 4000
)

// Span is a stretch of one side.
type Span struct {
	Text    string
	Changed bool
	// Omission is set where Text says what was left out.
	Omission bool
}

// Compare gives the two sides. One whose value is absent is empty.
func Compare(desired, live json.RawMessage) (left, right []Span) {
	for _, h := range hunks(asText(desired), asText(live)) {
		if h.left == h.right {
			same := fold(h.left)
			left, right = append(left, same...), append(right, same...)
			continue
		}
		left, right = appendChanged(left, h.left), appendChanged(right, h.right)
	}
	return cut(left), cut(right)
}

// hunk is a stretch of both sides: the same text, or what replaces what.
type hunk struct{ left, right string }

func hunks(left, right string) []hunk {
	lines := strings.Count(left, "\n") + strings.Count(right, "\n")
	if lines == 0 || lines > maxLinesToAlign || left == "" || right == "" {
		return narrow(hunk{left, right})
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // The same result must give the same page.
	a, b, table := differ.DiffLinesToRunes(left, right)
	var all []hunk
	var pending hunk
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), table) {
		switch diff.Type {
		case diffmatchpatch.DiffDelete:
			pending.left += diff.Text
		case diffmatchpatch.DiffInsert:
			pending.right += diff.Text
		case diffmatchpatch.DiffEqual:
			all, pending = append(append(all, narrow(pending)...), hunk{diff.Text, diff.Text}), hunk{}
		}
	}
	return append(all, narrow(pending)...)
}

// narrow splits off the words that both sides start and end with.
func narrow(h hunk) []hunk {
	if h.left == h.right {
		return []hunk{h}
	}
	left, right := []rune(h.left), []rune(h.right)
	shortest := min(len(left), len(right))
	head, tail := 0, 0
	for head < shortest && left[head] == right[head] {
		head++
	}
	for tail < shortest-head && left[len(left)-1-tail] == right[len(right)-1-tail] {
		tail++
	}
	for limit := head - contextCharacters; head > max(limit, 0) && inWord(left[head-1]); {
		head--
	}
	for limit := tail - contextCharacters; tail > max(limit, 0) && inWord(left[len(left)-tail]); {
		tail--
	}
	start, end := string(left[:head]), string(left[len(left)-tail:])
	return []hunk{{start, start}, {string(left[head : len(left)-tail]), string(right[head : len(right)-tail])}, {end, end}}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func appendChanged(side []Span, text string) []Span {
	if text == "" {
		return side
	}
	return append(side, Span{Text: text, Changed: true})
}

// foldedByJudge stands, in a field's value, for lines that both sides have.
var foldedByJudge = regexp.MustCompile(`(?m)^… \d+ equal lines? …\n`)

// fold shortens equal text, so that a difference far into a long value is still shown.
func fold(text string) []Span {
	if text == "" {
		return nil
	}
	if at := foldedByJudge.FindStringIndex(text); at != nil {
		return slices.Concat(fold(text[:at[0]]), []Span{{Text: text[at[0]:at[1]], Omission: true}}, fold(text[at[1]:]))
	}
	lines := strings.SplitAfter(text, "\n")
	hidden := len(lines) - 2*contextLines - 1
	if hidden < 2 {
		return foldCharacters(text)
	}
	spans := foldCharacters(strings.Join(lines[:contextLines], ""))
	spans = append(spans, Span{Text: "… " + present.Count(hidden, "equal line") + " …\n", Omission: true})
	return append(spans, foldCharacters(strings.Join(lines[contextLines+hidden:], ""))...)
}

func foldCharacters(text string) []Span {
	hidden := utf8.RuneCountInString(text) - 2*contextCharacters
	if hidden < contextCharacters {
		return []Span{{Text: text}}
	}
	runes := []rune(text)
	return []Span{
		{Text: string(runes[:contextCharacters])},
		{Text: " … " + present.Count(hidden, "equal character") + " … ", Omission: true},
		{Text: string(runes[contextCharacters+hidden:])},
	}
}

func cut(side []Span) []Span {
	room := maxCharacters
	for i, span := range side {
		length := utf8.RuneCountInString(span.Text)
		if length > room {
			span.Text = string([]rune(span.Text)[:room])
			return append(side[:i], span, Span{Text: " … cut here: report.json has the whole value", Omission: true})
		}
		room -= length
	}
	return side
}
