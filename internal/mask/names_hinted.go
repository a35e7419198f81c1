package mask

import (
	"slices"
	"strings"
)

var (
	// hintWords may stand anywhere in a credential's name.
	hintWords = []string{"pass", "pwd", "secret", "token", "key", "auth", "cred", "salt"}
	// qualifiers follow a credential's name and change nothing, as in DB_PASSWORD_PROD.
	qualifiers = strings.Fields(`prod production prd live staging stage stg dev development test qa uat local old new
		current previous primary secondary backup replica ro rw value plain raw base`)
	// pointerWords end the name of something that only points at a credential, or describes one.
	pointerWords = strings.Fields(`name names ref id ids file path dir url uri arn type mode method class fingerprint hash checksum`)
)

// suspectWords judges a name that does not end like a credential's.
func suspectWords(name string) suspicion {
	if !slices.ContainsFunc(hintWords, func(word string) bool { return containsFold(name, word) }) {
		return harmless
	}
	for _, qualifier := range qualifiers {
		if lastWordIs(name, qualifier) {
			return suspect(name[:len(name)-len(qualifier)])
		}
	}
	if containsFold(name, "pub") || slices.ContainsFunc(pointerWords, func(word string) bool { return lastWordIs(name, word) }) {
		return harmless
	}
	return hinted
}

// containsFold takes a word in lower case. It runs on every key of every object, so it allocates nothing.
func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// looksGenerated tells what a machine drew from what a person named: one word, with a long run in which letters and
// digits take turns.
func looksGenerated(value string) bool {
	const shortest, fewestTurns = 12, 3
	if len(value) < shortest || strings.ContainsAny(value, " \n") || Masked(value) {
		return false
	}
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	length, turns := 0, 0
	for i := range len(value) {
		if !isLetter(value[i]) && !isDigit(value[i]) {
			length, turns = 0, 0
			continue
		}
		if length++; length > 1 && isDigit(value[i]) != isDigit(value[i-1]) {
			turns++
		}
		if length >= shortest && turns >= fewestTurns {
			return true
		}
	}
	return false
}
