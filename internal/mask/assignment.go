package mask

import (
	"slices"
	"strings"
)

const (
	nameCharacters = lowerCase + upperCase + digits + "_-./"
	lineEnds       = "\r\n"
	wordEnds       = lineEnds + " \t\"'"
)

// assignment is "name: value" or "name=value" in YAML, JSON, a properties file, a query or a command line.
type assignment struct {
	name string
	// before is the text ahead of the name, and of its quote.
	before    string
	quoted    bool
	separator byte
	// rest is the index of what follows the separator and any spaces.
	rest   int
	spaced bool
}

func hideAssignments(text string, hide hider) string {
	r := rewriter{text: text}
	// pending is the suspicion of a "name" entry, for the "value" entry that follows it.
	pending := harmless
	for at := indexAnyFrom(text, 0, ":="); at < len(text); at = indexAnyFrom(text, at, ":=") {
		a := assignmentAt(text, at)
		at++
		level := suspect(a.name)
		switch a.name {
		case "name", "path":
			start, end := a.value(text, wordEnds+",}")
			pending = suspect(text[start:end])
		case "key":
			if start, end := a.value(text, wordEnds+",}"); a.separator == '=' {
				pending = suspect(text[start:end]) // XML's <add key="…" value="…"/>.
			}
		case "value":
			level, pending = pending, harmless
		}
		if a.signsURL() {
			level = credential
		}
		if level == harmless {
			continue
		}
		start, end := a.value(text, a.valueEnds())
		if value := text[start:end]; isSecret(level, value) && !isURL(value) {
			r.replace(start, end, hide(value))
			at = end
		}
	}
	return r.String()
}

func assignmentAt(text string, at int) assignment {
	a := assignment{separator: text[at], rest: skip(text, at+1, " \t")}
	a.spaced = a.rest > at+1
	end := at
	for end > 0 && (text[end-1] == ' ' || text[end-1] == '\t') {
		end--
	}
	blankOnlyAfterEquals := a.separator == '=' && a.spaced && end == at
	if blankOnlyAfterEquals && strings.HasPrefix(text[a.rest:], "-") {
		return assignment{} // "--password= --next" assigns nothing.
	}
	for end > 0 && isQuoting(text[end-1]) {
		end, a.quoted = end-1, true
	}
	start := end
	for start > 0 && isNameCharacter(text[start-1]) {
		start--
	}
	a.name, a.before = text[start:end], text[:start]
	if a.quoted {
		a.before = strings.TrimRight(a.before, `"'\`)
	}
	return a
}

func isQuoting(c byte) bool { return c == '"' || c == '\'' || c == '\\' }

func isNameCharacter(c byte) bool {
	switch c {
	case '_', '-', '.', '/':
		return true
	}
	return isLetter(c) || '0' <= c && c <= '9'
}

// signsURL finds the parameter that makes an address a credential. Elsewhere a signature is public.
func (a assignment) signsURL() bool {
	inQuery := a.separator == '=' && (strings.HasSuffix(a.before, "?") || strings.HasSuffix(a.before, "&"))
	return inQuery && slices.ContainsFunc(signatureWords, func(word string) bool { return lastWordIs(a.name, word) })
}

// startsLine allows for indentation, a list's dash and a comment's mark.
func (a assignment) startsLine() bool {
	before := strings.TrimRight(a.before, " \t-#")
	return before == "" || strings.HasSuffix(before, "\n")
}

// valueEnds gives the characters that end an unquoted value, or "" where the separator is only prose, as in
// "cannot get token: connection refused".
func (a assignment) valueEnds() string {
	before := strings.TrimRight(a.before, " ")
	switch {
	case a.separator == ':' && !a.spaced && !a.quoted:
		return ""
	case a.startsLine() && (a.separator == '=' || !a.quoted):
		return lineEnds
	case a.separator == '=':
		return wordEnds + "&;"
	case strings.EqualFold(a.name, "authorization"):
		return lineEnds + `"'`
	case a.quoted || strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",") || strings.HasSuffix(before, `\n`):
		return lineEnds + ",}"
	}
	return ""
}

// value gives the span of the assigned value, which is empty where there is none or it is not a scalar.
func (a assignment) value(text, ends string) (start, end int) {
	if a.rest == len(text) {
		return 0, 0
	}
	first := text[a.rest]
	switch {
	case isQuoting(first) && (ends != "" || a.spaced):
		return valueAt(text, a.rest, wordEnds)
	case ends == "", a.separator == '=' && (first == '=' || first == '~'):
		return 0, 0
	case a.separator == '=':
		return valueAt(text, a.rest, ends)
	case first == '|' || first == '>':
		return blockAfter(text, a.rest, len(a.before)-strings.LastIndexByte(a.before, '\n')-1)
	case first == '&': // A YAML anchor stays, so that its aliases still resolve.
		return valueAt(text, skip(text, indexAnyFrom(text, a.rest, wordEnds), " "), ends)
	case strings.IndexByte("{[*#", first) >= 0:
		return 0, 0
	}
	return valueAt(text, a.rest, ends)
}

// valueAt gives the span of the value at from: inside its quotes, or else up to one of ends.
func valueAt(text string, from int, ends string) (start, end int) {
	quoteAt := skip(text, from, `\`)
	if quoteAt < len(text) && (text[quoteAt] == '"' || text[quoteAt] == '\'') {
		return quoteAt + 1, closingQuote(text, quoteAt, quoteAt-from)
	}
	if strings.HasPrefix(text[from:], "{{") || strings.HasPrefix(text[from:], "$(") || strings.HasPrefix(text[from:], "${") {
		return from, from
	}
	value := text[from:indexAnyFrom(text, from, ends)]
	if before, _, found := strings.Cut(value, " #"); found {
		value = before
	}
	return from, from + len(strings.TrimRight(value, " \t"))
}

// closingQuote finds the end of a string whose opening quote came after so many backslashes, as in JSON within JSON.
func closingQuote(text string, opening, escapes int) int {
	quote := text[opening : opening+1]
	for at := indexFrom(text, opening+1, quote); at < len(text); at = indexFrom(text, at+1, quote) {
		backslashes := at - len(strings.TrimRight(text[:at], `\`))
		switch {
		case quote == "'" && strings.HasPrefix(text[at:], "''"):
			at++
		case quote == "'" && escapes == 0, backslashes%(2*escapes+2) == escapes:
			return at - escapes
		}
	}
	return indexAnyFrom(text, opening+1, lineEnds)
}

// blockAfter gives the span of the lines after that of from which are indented by more than indent.
func blockAfter(text string, from, indent int) (start, end int) {
	start = indexFrom(text, from, "\n")
	end = start
	for at := start + 1; at < len(text); {
		lineEnd := indexFrom(text, at, "\n")
		if line := strings.TrimRight(text[at:lineEnd], " \t\r"); line != "" {
			if indentOf(line) <= indent {
				break
			}
			end = at + len(line)
		}
		at = lineEnd + 1
	}
	return min(skip(text, start, " \t\r\n"), end), end
}

func indentOf(line string) int { return skip(line, 0, " ") }
