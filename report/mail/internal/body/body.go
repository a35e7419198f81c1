// Package body words a mail, as text and as HTML.
package body

import (
	"bytes"
	htmltemplate "html/template"
	"mime/quotedprintable"
	"regexp"
	"strings"
	"sync"
	texttemplate "text/template"
	"time"
	"unicode/utf8"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/templates"
)

const (
	// maxEncoded bounds both parts together, with room for the headers under 80 KB. Gmail clips a mail near 102 KB.
	maxEncoded = 76_000
	maxSqueeze = 16
	lineWidth  = 76
)

// Content is what one mail tells. It has either a Result or a Failure.
type Content struct {
	Changes
	Failure string
	Now     time.Time
	// Teams is empty for those who get everything.
	Teams    []string
	Evidence Evidence
}

// Changes is this run, seen from the one that a route last heard of.
type Changes struct {
	Result *result.Result
	// SinceMail is false where Result is compared with something other than the run that was last mailed.
	SinceMail bool
	// CameAndWent are the findings that appeared and were resolved in between, the worst first.
	CameAndWent []result.Finding
	// Audits and Failures count the runs since the last mail, this one too.
	Audits, Failures int
}

// Evidence says where the whole of it is.
type Evidence struct {
	// Run is zero where the run is in no archive.
	Run                         int
	Digest, Location, ReportURL string
	Attached, TooLarge          []string
}

var (
	textPart = sync.OnceValue(func() *texttemplate.Template {
		helpers := texttemplate.FuncMap{"wrap": wrap, "upper": strings.ToUpper}
		return texttemplate.Must(texttemplate.New("mail.txt").Funcs(helpers).ParseFS(templates.Mail, "mail.txt"))
	})
	htmlPart = sync.OnceValue(func() *htmltemplate.Template {
		return htmltemplate.Must(htmltemplate.ParseFS(templates.Mail, "mail.html"))
	})
	indentation = regexp.MustCompile(`\n\s+`)
)

// Render gives the two parts. Where names and values would make them too long, it cuts those shorter.
func Render(content Content) (text, html string, err error) {
	for squeeze := 1; ; squeeze *= 2 {
		page := wording{Content: content, squeeze: squeeze}.page()
		var textBuffer, htmlBuffer strings.Builder
		if err := textPart().Execute(&textBuffer, page); err != nil {
			return "", "", err
		}
		if err := htmlPart().Execute(&htmlBuffer, page); err != nil {
			return "", "", err
		}
		text, html = textBuffer.String(), indentation.ReplaceAllString(htmlBuffer.String(), "\n")
		if squeeze == maxSqueeze || encodedSize(text+html) <= maxEncoded {
			return text, html, nil
		}
	}
}

func encodedSize(text string) int {
	var encoded bytes.Buffer
	encoder := quotedprintable.NewWriter(&encoded)
	_, _ = encoder.Write([]byte(text))
	_ = encoder.Close()
	return encoded.Len()
}

// wrap breaks text into lines, the first after prefix and the others under its end.
func wrap(prefix, text string) string {
	indent := utf8.RuneCountInString(prefix)
	var lines strings.Builder
	lines.WriteString(prefix)
	column := indent
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		if i > 0 && column+1+length > lineWidth {
			lines.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			lines.WriteByte(' ')
			column++
		}
		lines.WriteString(word)
		column += length
	}
	return lines.String()
}
