package workbook

import (
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const cutNotice = " … [cut here: report.json has the whole text]"

// cell is a value with its look. The value's type is excelize's choice.
type cell struct {
	value any
	look  look
	// width and lines are what it takes to show it all.
	width, lines int
}

func text[T ~string](value T) cell {
	if value == "" {
		return cell{look: plainLook}
	}
	fitted := fit(present.Block(string(value)))
	c := cell{value: fitted, look: plainLook}
	for line := range strings.SplitSeq(fitted, "\n") {
		length := utf8.RuneCountInString(line)
		c.width, c.lines = max(c.width, length), c.lines+1+length/(maxWidth-wrapSlack)
	}
	return c
}

func lines(values []string) cell { return text(strings.Join(values, "\n")) }

func number(n int) cell { return cell{value: n, look: numberLook, width: len(present.Number(n))} }

func moment(t time.Time) cell {
	if t.IsZero() {
		return text("")
	}
	return cell{value: t.UTC(), look: momentLook, width: len("2006-01-02 15:04")}
}

func yesNo(yes bool) cell {
	if yes {
		return text("yes")
	}
	return text("no")
}

func severity(s result.Severity) cell { return text(s).as(look(s)) }

func (c cell) as(l look) cell {
	c.look = l
	return c
}

// aside keeps a cell that is for copying, not for reading, from making its row tall.
func (c cell) aside() cell {
	c.lines = 1
	return c
}

// fit cuts a text visibly where excelize would cut it silently. The limit counts UTF-16 units.
func fit(text string) string {
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	room := excelize.TotalCellChars - utf8.RuneCountInString(cutNotice)
	units, end := 0, 0
	for i, r := range text {
		if units <= room {
			end = i
		}
		if units += utf16.RuneLen(r); units > excelize.TotalCellChars {
			return text[:end] + cutNotice
		}
	}
	return text
}
