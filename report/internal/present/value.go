package present

import (
	"bytes"
	"encoding/json"
	"strings"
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
	return Line(strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(compact.String()))
}

const briefLength = 200

// Brief is Value, cut visibly where it is long.
func Brief(raw json.RawMessage) string { return Shorten(Value(raw), briefLength) }
