package helm

import (
	"errors"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

var (
	quotedTemplate = regexp.MustCompile(`(tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*"?`)
	// structure matches the parts of a message that come from the chart's code: a file and line, or an action.
	structure = regexp.MustCompile(`[^\s(]*templates/[^\s)]+|executing "[^"]*" at <[^>]*>|\.Values\.[\w.]+`)
)

// withoutValues takes the chart's values out of a template's error, since any of them may be bound for a Secret.
func withoutValues(err error, values Values) error {
	hide := job.Hider(textsIn(values))
	message := quotedTemplate.ReplaceAllString(err.Error(), "$1 [value]")
	var cleaned strings.Builder
	done := 0
	for _, span := range structure.FindAllStringIndex(message, -1) {
		cleaned.WriteString(hide.Replace(message[done:span[0]]) + message[span[0]:span[1]])
		done = span[1]
	}
	return errors.New(cleaned.String() + hide.Replace(message[done:]))
}

func textsIn(value any) []string {
	var texts []string
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case Values:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
