package mask

import (
	"regexp"
	"strings"
)

// Text removes what looks secret from an error or another message.
func Text(message string) string {
	return scrub(message, func(value string) string {
		if isMask(value) {
			return value
		}
		return removed
	})
}

// quotation is one way in which kubectl or the API server quotes an object in an error.
type quotation struct {
	// hint is in every match. It spares most messages the pattern.
	hint string
	// pattern's two groups are kept, and what lies between them goes.
	pattern *regexp.Regexp
	// ofSecret limits it to messages that name a Secret.
	ofSecret bool
}

const quotedString = `"(?:[^"\\]|\\.)*(?:"|\\?$)`

var quotations = []quotation{
	{hint: "applying patch", pattern: regexp.MustCompile(`(?s)(error when applying patch:\s*)\S.*?(\sto:\s|$)`)},
	{hint: "patch: Invalid", pattern: regexp.MustCompile(`(?s)(patch: Invalid value: )` + quotedString + `()`)},
	// Go's maps print without quotes, so nothing but the last bracket is known to end one.
	{hint: "map[", pattern: regexp.MustCompile(`(?s)(\b(?:data|stringData)\\*"?:\s*)map\[(?:.*\]|.*)()`)},
	{hint: "ata", pattern: regexp.MustCompile(`(\b(?:data|stringData)\\*"\s*:\s*)\{(?:[^{}]*\n[^{}]*\}|.*\}|.*)()`)},
	{hint: "map[string]", pattern: regexp.MustCompile(`(\b(?:Data|StringData):\s*)map\[string\].*\}()`)},
	{hint: "...|", pattern: regexp.MustCompile(`(?s)(error found in #\d+ byte of )\.\.\.\|(?:.*\|\.\.\.|.*)()`)},
	{hint: " value: ", ofSecret: true, pattern: regexp.MustCompile(
		`(?s)(\b(?:data|stringData)(?:[\[.]\S*)?: (?:Invalid|Unsupported|Duplicate) value: )(?:` + quotedString + `|[^\s:]+)()`)},
	{hint: ", got ", ofSecret: true, pattern: regexp.MustCompile(`(?s)(expected \w+, got )&(?:.*\}|.*)()`)},
	{hint: "cannot unmarshal !!", pattern: regexp.MustCompile("(cannot unmarshal !!\\w+ `)[^`]*(`)")},
}

func scrub(message string, hide hider) string { return untilStable(message, hide, scrubOnce) }

func scrubOnce(message string, hide hider) string {
	namesSecret := strings.Contains(message, "Secret") || strings.Contains(message, "secret")
	for _, q := range quotations {
		if strings.Contains(message, q.hint) && (namesSecret || !q.ofSecret) {
			message = q.pattern.ReplaceAllString(message, "${1}"+removed+"${2}")
		}
	}
	return scanOnce(message, hide)
}
