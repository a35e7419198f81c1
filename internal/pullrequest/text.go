package pullrequest

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// The limits are below those of all three servers. The text's is in bytes, before it is indented.
const (
	longestTitle = 200
	longestText  = 12_000
)

var (
	// commands match where a server would act on a text, in two parts: a mention, a reference that can close an issue,
	// and a word that skips CI. A commit message has no way to quote them.
	commands = []*regexp.Regexp{
		regexp.MustCompile(`(\B@)(\w)`),
		regexp.MustCompile(`(?i)(#|\bGH-|/issues/|/work_items/)(\d)`),
		regexp.MustCompile(`(?i)(\[)((?:skip|ci|no|actions)[ _-])`),
	}
	draftMark = regexp.MustCompile(`(?i)^(draft:|wip:|\[draft\]|\[wip\]|\(draft\)) *`)
)

// inert puts a zero-width space into each command.
func inert(text string) string {
	for _, command := range commands {
		text = command.ReplaceAllString(text, "${1}\u200b${2}")
	}
	return text
}

// printable replaces the characters that move a cursor or reorder a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			return ' '
		}
		return r
	}, text)
}

// titleOf keeps the mark by which a person has made the request a draft.
func titleOf(change Change, present string) string {
	return draftMark.FindString(present) + fmt.Sprintf("%.*s", longestTitle, inert(strings.Join(strings.Fields(printable(change.Title)), " ")))
}

func textOf(change Change) string {
	text := strings.TrimSpace(inert(printable(change.Text)))
	if len(text) > longestText {
		return strings.ToValidUTF8(text[:longestText], "") + "… (cut)"
	}
	return text
}

func messageOf(change Change) string { return titleOf(change, "") + "\n\n" + textOf(change) }

// bodyOf indents the text. Unlike a fence, that is a block of code which nothing inside can end, and in which no line
// starts with the slash of a GitLab quick action.
func bodyOf(change Change) string {
	return "driftaudit proposes this change for the finding `" + change.ID + "`:\n\n    " + strings.ReplaceAll(textOf(change), "\n", "\n    ") +
		"\n\nA later run updates this request, unless you push to its branch. If you close it, it is not opened again."
}
