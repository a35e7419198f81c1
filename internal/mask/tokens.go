package mask

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// shape is one of Gitleaks' rules: the form of one vendor's tokens. Its detector is not used, as it costs far more to build.
type shape struct {
	ID, Regex, Path string
	// Keywords are in lower case, and one is in every match.
	Keywords []string
	Entropy  float64
	pattern  func() *regexp.Regexp
}

// unfitShapes would match what is no token: a commit's hash, and a key block, which is masked whole elsewhere.
var unfitShapes = []string{"sourcegraph-access-token", "private-key"}

// guessesByName marks the rules that take any word near a vendor's name. Those would mask names and image tags.
const guessesByName = `[\w.-]{0,50}?`

var shapes = sync.OnceValue(func() []shape {
	var config struct{ Rules []shape }
	if _, err := toml.Decode(gitleaks.DefaultConfig, &config); err != nil {
		panic("Gitleaks' own rules do not load: " + err.Error())
	}
	rules := slices.DeleteFunc(config.Rules, func(s shape) bool {
		return s.Path != "" || strings.Contains(s.Regex, guessesByName) || slices.Contains(unfitShapes, s.ID)
	})
	for i, rule := range rules {
		rules[i].pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(rule.Regex) })
	}
	return rules
})

// hideTokens masks what has the shape of a known token, under any name or none.
func hideTokens(text string, hide hider) string {
	if !mayHoldToken(text) {
		return text
	}
	lower := strings.ToLower(text)
	for _, s := range shapes() {
		if slices.ContainsFunc(s.Keywords, func(keyword string) bool { return strings.Contains(lower, keyword) }) {
			text = hideMatches(text, s.pattern(), s.isToken, hide)
		}
	}
	return text
}

func (s shape) isToken(value string) bool {
	// A long keyword tells enough. A short one, such as "s.", is also in ordinary words.
	const telling = 4
	isVague := slices.ContainsFunc(s.Keywords, func(keyword string) bool { return len(keyword) < telling })
	return !strings.ContainsAny(value, "${") && (!isVague || entropy(value) > s.Entropy)
}

// hideMatches masks, of each match that passes, the first group that took part, or all of it where there is none.
func hideMatches(text string, pattern *regexp.Regexp, passes func(string) bool, hide hider) string {
	r := rewriter{text: text}
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[0], match[1]
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] < group[1] {
				start, end = group[0], group[1]
				break
			}
		}
		if value := text[start:end]; passes(value) && !Masked(value) && !strings.Contains(value, removed) {
			r.replace(start, end, hide(value))
		}
	}
	return r.String()
}

// mayHoldToken spares most texts the search: a token has a long run of letters and digits that is no word in camelCase.
func mayHoldToken(text string) bool {
	const shortest, capitalsInAName = 16, 4
	length, capitals, hasDigit := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9':
			hasDigit = true
		case 'A' <= c && c <= 'Z':
			capitals++
		case !isLetter(c) && c != '_' && c != '+':
			length, capitals, hasDigit = 0, 0, false
			continue
		}
		if length++; length >= shortest && (hasDigit || capitals > capitalsInAName) {
			return true
		}
	}
	return strings.Contains(text, "curl ")
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
