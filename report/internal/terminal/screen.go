package terminal

import (
	"strings"
	"unicode/utf8"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// Style says what the terminal can show.
type Style struct {
	Color bool
	Width int
}

// color is the parameter of an ANSI "select graphic rendition" sequence.
type color string

const (
	plain   color = ""
	bold    color = "1"
	dim     color = "2"
	red     color = "31"
	boldRed color = "1;31"
	yellow  color = "33"
	blue    color = "34"
)

const narrowestColumn = 20

func severityColor(severity result.Severity) color {
	return map[result.Severity]color{result.Critical: boldRed, result.High: red, result.Medium: yellow, result.Low: blue}[severity]
}

type screen struct {
	Style
	text strings.Builder
}

func (s *screen) heading(text string) {
	s.text.WriteByte('\n')
	s.print(0, bold, text)
}

func (s *screen) print(indent int, c color, text string) {
	s.hang(strings.Repeat(" ", indent), plain, c, text)
}

func (s *screen) item(c color, text string) { s.hang("  - ", plain, c, text) }

// hang prints text beside a label. It is the only way onto the screen, so no name can carry an escape code there.
func (s *screen) hang(label string, labelColor, c color, text string) {
	for i, line := range s.wrap(present.Line(text), len(label)) {
		if i == 1 {
			label, labelColor = strings.Repeat(" ", len(label)), plain
		}
		s.text.WriteString(s.paint(labelColor, label) + s.paint(c, line) + "\n")
	}
}

func (s *screen) paint(c color, text string) string {
	if !s.Color || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (s *screen) wrap(text string, indent int) []string {
	room := s.Width - indent
	if room < narrowestColumn {
		return []string{text}
	}
	words := strings.Split(text, " ")
	lines := words[:1:1]
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; utf8.RuneCountInString(*last)+utf8.RuneCountInString(word) < room {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
