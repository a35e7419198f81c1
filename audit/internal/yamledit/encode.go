package yamledit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// layout is how a file indents. A library's encoder cannot follow it, nor start in the middle of a line.
type layout struct {
	// mapping and list are how far each stands in from its key.
	mapping, list int
}

var kubectlLayout = layout{mapping: 2}

// Encode writes content as kubectl would, but with the keys that name a thing first.
func Encode(content kube.Content) string { return kubectlLayout.block(content, 0) + "\n" }

var leadingKeys = []string{"metadata", "name", "kind", "group", "apiVersion"}

func orderedKeys(entries kube.Content) []string {
	return slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(slices.Index(leadingKeys, b)-slices.Index(leadingKeys, a), cmp.Compare(a, b))
	})
}

func newLine(column int) string { return "\n" + strings.Repeat(" ", column) }

// block writes a value whose first line starts at a column, without that line's indent.
func (l layout) block(value any, column int) string {
	var lines []string
	for _, key := range orderedKeys(kube.Map(value)) {
		lines = append(lines, scalar(key)+":"+l.afterKey(kube.Get(value, key), column))
	}
	for _, item := range kube.List(value) {
		lines = append(lines, "- "+l.block(item, column+2))
	}
	if len(lines) == 0 {
		return scalar(value)
	}
	return strings.Join(lines, newLine(column))
}

// afterKey writes what follows the colon of a key that stands at a column.
func (l layout) afterKey(value any, column int) string {
	switch text, _ := value.(string); {
	case len(kube.Map(value)) > 0:
		return newLine(column+l.mapping) + l.block(value, column+l.mapping)
	case len(kube.List(value)) > 0:
		return newLine(column+l.list) + l.block(value, column+l.list)
	case fitsLiteral(text):
		lines, ended := strings.CutSuffix(text, "\n")
		header := " |-"
		if ended {
			header = " |"
		}
		return header + strings.ReplaceAll("\n"+lines, "\n", newLine(column+l.mapping))
	}
	return " " + scalar(value)
}

func fitsLiteral(text string) bool {
	unprintable := strings.ContainsFunc(text, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) })
	hasBlanks := strings.Contains(text, "\n\n") || strings.Contains(text, " \n") || strings.TrimLeft(text, " \n") != text
	return strings.Contains(text, "\n") && !unprintable && !hasBlanks
}

// scalar writes a value on one line.
func scalar(value any) string {
	switch value := value.(type) {
	case removed:
		return "null  # delete this key"
	case string:
		encoded, err := yaml.Marshal(value)
		if line := strings.TrimSuffix(string(encoded), "\n"); err == nil && !strings.Contains(line, "\n") {
			return line
		}
	}
	return asJSON(value)
}

func asJSON(value any) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	// The value came from JSON, so it encodes.
	_ = encoder.Encode(value)
	return strings.TrimSpace(encoded.String())
}

// flow writes a value between brackets: as JSON where the text around it is, and else with the fewest quotes.
func flow(value any, quoted bool) string {
	var parts []string
	for _, key := range orderedKeys(kube.Map(value)) {
		parts = append(parts, flow(key, quoted)+": "+flow(kube.Get(value, key), quoted))
	}
	if len(parts) > 0 {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	for _, item := range kube.List(value) {
		parts = append(parts, flow(item, quoted))
	}
	if len(parts) > 0 {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if text := scalar(value); !quoted && !strings.ContainsAny(text, ",[]{}:?") {
		return text
	}
	return asJSON(value)
}
