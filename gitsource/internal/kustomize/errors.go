package kustomize

import (
	"errors"
	"regexp"
	"strings"
)

// Kustomize's errors quote whole objects, patches and literals, any of which may belong to a Secret.
var cleanups = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// Every folder is first tried as a file, and that attempt is reported too.
	{regexp.MustCompile(`accumulation err='accumulating resources from '[^']*': [^\n]*?(must resolve to a file|is a folder, not a file)': `), ""},
	{regexp.MustCompile(`(recursed accumulation of path '[^']*': |accumulating resources: )`), ""},
	{regexp.MustCompile("(?s) with config: `.*`"), ""},
	{regexp.MustCompile(`(?s)(literal sources) \[.*\]: (invalid literal source) .*(, expected key=value)`), "$1: $2$3"},
	{regexp.MustCompile(`(?s)(literal sources|unable to parse SM or JSON patch from|illegally qualifies as both an SM and JSON patch:) .*`), "$1 [left out]"},
	{regexp.MustCompile(`(?s)(invalid utf8 bytes|node contents:|\[patch: |map\[|&?\{).*`), "[left out]"},
	{regexp.MustCompile(`(?s)"[^"]*" (is not a valid key name)`), "a line's key $1"},
	{regexp.MustCompile(`(?s)('[^']*\n|\n[^ ]).*`), ""},
	{regexp.MustCompile(`/@(source|remote\d+)/|@added\d+/`), ""},
	{regexp.MustCompile(`/@(source|remote\d+)`), "."},
}

func explain(err error) error {
	message := err.Error()
	for _, cleanup := range cleanups {
		message = cleanup.pattern.ReplaceAllString(message, cleanup.replacement)
	}
	return errors.New(strings.TrimSpace(message))
}
