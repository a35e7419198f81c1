package mask

import (
	"regexp"
	"slices"
	"strings"
)

// form is a way to write a credential other than "name: value" or "name=value". Its pattern's group is the credential.
type form struct {
	// hints spare most texts the pattern. One of them is in every match.
	hints   []string
	pattern *regexp.Regexp
	// level is how sure the form is, as a name would be.
	level suspicion
}

var forms = []form{
	{[]string{"earer ", "asic "}, regexp.MustCompile(`\b(?:[Bb]earer|[Bb]asic) +([\w.~+/-]{8,}=*)`), ambiguous},
	{[]string{"@tcp(", "@unix("}, regexp.MustCompile(`[\w.-]+:(\S+)@(?:tcp|unix)\(`), credential},
	{[]string{" '"}, regexp.MustCompile(`(?i)\b(?:(?:with|encrypted|login) +password|identified +(?:with +\w+ +)?by) +'((?:[^'\n]|'')+)'`), credential},
	{[]string{"PASSWORD '"}, regexp.MustCompile(`\bPASSWORD '((?:[^'\n]|'')+)'`), credential},
	// The address of a chat's or a pager's incoming webhook is all that it takes to post there.
	{[]string{"hook"}, regexp.MustCompile(`https://[^\s"']*hook[^\s"'?]*/([\w-]{12,})`), hinted},
}

func hideForms(text string, hide hider) string {
	for _, f := range forms {
		if slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			text = hideMatches(text, f.pattern, func(value string) bool { return isSecret(f.level, value) }, hide)
		}
	}
	return hideDirectives(hideElements(text, hide), hide)
}

var element = regexp.MustCompile(`<([\w.:-]+)(?: [^<>]*)?>\s*([^<>]*?)\s*</`)

// hideElements masks XML's "<password>value</password>".
func hideElements(text string, hide hider) string {
	if !strings.Contains(text, "</") {
		return text
	}
	r := rewriter{text: text}
	for _, at := range element.FindAllStringSubmatchIndex(text, -1) {
		if name, value := text[at[2]:at[3]], text[at[4]:at[5]]; isSecret(suspect(name), value) && !isURL(value) {
			r.replace(at[4], at[5], hide(value))
		}
	}
	return r.String()
}

// hideDirectives masks the second word of a line of two, as in Redis' "requirepass value".
func hideDirectives(text string, hide hider) string {
	r, end := rewriter{text: text}, 0
	for end < len(text) {
		start := skip(text, end, " \t\r\n")
		end = indexAnyFrom(text, start, lineEnds)
		nameEnd := start
		for nameEnd < end && isNameCharacter(text[nameEnd]) {
			nameEnd++
		}
		valueStart := skip(text[:end], nameEnd, " \t")
		value := strings.TrimRight(text[valueStart:end], " \t;")
		if valueStart == nameEnd || strings.ContainsAny(value, " \t") || strings.IndexAny(value, "=:{[(") == 0 {
			continue
		}
		name, level := text[start:nameEnd], suspect(text[start:nameEnd])
		if isProse := !strings.ContainsAny(name, "_-") && !strings.Contains(text, "\n"); isProse {
			level = min(level, ambiguous) // "token expired" is a message.
		}
		if unquoted := strings.Trim(value, `"'`); isSecret(level, unquoted) && !isURL(unquoted) {
			valueStart += strings.Index(value, unquoted)
			r.replace(valueStart, valueStart+len(unquoted), hide(unquoted))
		}
	}
	return r.String()
}
