package present

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

const (
	briefLength = 200
	maskPrefix  = "masked-"
)

var (
	maskPattern = regexp.MustCompile(maskPrefix + `[0-9a-f]{8}-([0-9a-f]{6})[0-9a-f]{10}`)
	// htmlEscapes are those that encoding/json adds. An escaped backslash is listed so that it is stepped over.
	htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
)

// Absent reports whether a field's value is missing on its side.
func Absent(raw json.RawMessage) bool {
	trimmed := bytes.TrimSpace(raw)
	return len(trimmed) == 0 || string(trimmed) == "null"
}

// Value gives a field's value on one line, as JSON, so that "1" and 1 differ.
func Value(raw json.RawMessage) string {
	if Absent(raw) {
		return "(absent)"
	}
	var compact bytes.Buffer
	if json.Compact(&compact, raw) != nil {
		return Line(string(raw))
	}
	return Line(htmlEscapes.Replace(compact.String()))
}

// Brief is Value, cut visibly where it is long.
func Brief(raw json.RawMessage) string { return Shorten(Value(raw), briefLength) }

// Masks rewrites each mask so that nobody takes it for the value. Enough of its hash stays to tell two apart.
func Masks(text string) string {
	if !strings.Contains(text, maskPrefix) {
		return text
	}
	return maskPattern.ReplaceAllString(text, "‹masked $1›")
}
