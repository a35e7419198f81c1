package mask

import (
	"encoding/base64"
	"strings"
)

// hider gives what stands in for a value.
type hider func(value string) string

// scan masks the credentials inside a text, such as a URL, a command line or a configuration file.
func scan(text string, hide hider) string { return untilStable(text, hide, scanOnce) }

// untilStable repeats a pass until it finds no more. A mask can join up what stood around the value, and a text must come
// out the same however often it is masked.
func untilStable(text string, hide hider, pass func(string, hider) string) string {
	const maxPasses = 8
	for range maxPasses {
		next := pass(text, hide)
		if next == text {
			return text
		}
		text = next
	}
	return hide(text)
}

func scanOnce(text string, hide hider) string {
	text = hidePrivateKeys(text, hide)
	if !strings.ContainsAny(text, ":= \t<") {
		return hideTokens(text, hide)
	}
	text = hideSecretManifests(text, hide)
	text = hideAssignments(text, hide)
	text = hideFlagValues(text, hide)
	text = hideURLPasswords(text, hide)
	return hideTokens(hideForms(text, hide), hide)
}

// rewriter replaces spans of a text, from left to right.
type rewriter struct {
	text string
	out  strings.Builder
	done int
}

func (r *rewriter) replace(start, end int, with string) {
	r.out.WriteString(r.text[r.done:start])
	r.out.WriteString(with)
	r.done = end
}

func (r *rewriter) String() string {
	if r.done == 0 {
		return r.text
	}
	return r.out.String() + r.text[r.done:]
}

// indexFrom gives the index of part at or after from, or len(text).
func indexFrom(text string, from int, part string) int {
	if i := strings.Index(text[from:], part); i >= 0 {
		return from + i
	}
	return len(text)
}

// indexAnyFrom gives the index of any of chars at or after from, or len(text).
func indexAnyFrom(text string, from int, chars string) int {
	if i := strings.IndexAny(text[from:], chars); i >= 0 {
		return from + i
	}
	return len(text)
}

// skip gives the first index at or after from that holds none of chars.
func skip(text string, from int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[from:], chars))
}

func hidePrivateKeys(text string, hide hider) string {
	const begin, end, dashes = "-----BEGIN ", "-----END ", "-----"
	r := rewriter{text: text}
	for at := indexFrom(text, 0, begin); at < len(text); {
		next := indexFrom(text, at+len(begin), dashes)
		if next < len(text) && strings.Contains(text[at:next], "PRIVATE KEY") {
			next = min(indexFrom(text, next, end)+len(end), len(text))
			next = min(indexFrom(text, next, dashes)+len(dashes), len(text))
			r.replace(at, next, hide(text[at:next]))
		}
		at = indexFrom(text, next, begin)
	}
	return r.String()
}

// encodedPEMStart is "-----BEGIN" in base64.
const encodedPEMStart = "LS0tLS1CRUdJTi"

func isEncodedPrivateKey(text string) bool {
	if !strings.HasPrefix(text, encodedPEMStart) {
		return false
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // What decodes before a fault is enough.
	return strings.Contains(string(decoded), "PRIVATE KEY")
}

// isURL spares an address under a name such as "token". A password in it is still masked.
func isURL(text string) bool {
	return (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")) && !strings.ContainsAny(text, "?; \n")
}

func hideURLPasswords(text string, hide hider) string {
	r := rewriter{text: text}
	for at := indexFrom(text, 0, "://"); at < len(text); at = indexFrom(text, at, "://") {
		at += len("://")
		userinfo := userinfoOf(text[at:])
		user, password, _ := strings.Cut(userinfo, ":")
		// Git hosts take a token in place of the user's name.
		const shortestToken = 20
		looksLikeToken := len(user) >= shortestToken && strings.ContainsAny(user, digits) && !strings.Contains(user, "@")
		if looksLikeToken && isSecret(credential, user) {
			r.replace(at, at+len(user), hide(user))
		}
		if password != "" && password != removed && !isReference(password) {
			r.replace(at+len(user)+1, at+len(userinfo), hide(password))
		}
		at += len(userinfo)
	}
	return r.String()
}

// userinfoOf takes what follows "://". People leave "/" and "@" in passwords unescaped, so it is lenient.
func userinfoOf(rest string) string {
	const longest = 4096
	rest = rest[:min(len(rest), longest)]
	rest = rest[:min(indexAnyFrom(rest, 0, " \t\r\n\""), indexFrom(rest, 0, "://"))]
	authority := rest[:indexAnyFrom(rest, 0, "/?#")]
	at := strings.LastIndexByte(authority, '@')
	_, port, hasColon := strings.Cut(authority, ":")
	colonIsInAddress := consistsOf(port, digits) || isReference(port) || strings.HasPrefix(authority, "[")
	if at < 0 && hasColon && !colonIsInAddress {
		at = strings.LastIndexByte(rest, '@')
	}
	if at < 0 || strings.HasPrefix(rest[at:], "@sha256:") {
		return ""
	}
	return rest[:at]
}

// hideFlagValues masks "--password value".
func hideFlagValues(text string, hide hider) string {
	r := rewriter{text: text}
	for at := indexFrom(text, 0, " --"); at < len(text); at = indexFrom(text, at, " --") {
		flagEnd := skip(text, at+1, nameCharacters)
		level := suspect(text[at+1 : flagEnd])
		at = flagEnd
		start := skip(text, at, " ")
		hasValue := start > at && start < len(text) && !strings.ContainsAny(text[start:start+1], `-\|<>&;`)
		if level != harmless && hasValue {
			start, end := valueAt(text, start, wordEnds)
			if isSecret(level, text[start:end]) {
				r.replace(start, end, hide(text[start:end]))
			}
			at = end
		}
	}
	return r.String()
}
