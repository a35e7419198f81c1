package helm

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// shortestHidden spares values so short that they would also match ordinary words.
const shortestHidden = 6

var (
	quotedTemplate = regexp.MustCompile(`(tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*"?`)
	// structure matches the parts of a message that come from the chart's code: a file and line, or an action.
	structure = regexp.MustCompile(`[^\s(]*templates/[^\s)]+|executing "[^"]*" at <[^>]*>|\.Values\.[\w.]+`)
)

// withoutValues takes the chart's values out of a template's error, since any of them may be bound for a Secret.
func withoutValues(err error, values Values) error {
	texts := textsIn(values)
	slices.SortFunc(texts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, text := range texts {
		pairs = append(pairs, text, "[value]")
	}
	hide := strings.NewReplacer(pairs...)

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
		if len(value) >= shortestHidden {
			texts = append(texts, value)
		}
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
