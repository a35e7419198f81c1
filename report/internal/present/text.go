// Package present words a result for people, the same way in every format.
package present

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const day = 24 * time.Hour

// Count gives "1 finding" or "1,200 findings".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Number groups the digits of a count.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Days counts the whole days from since to now. A job never starts on the second, so an hour short counts.
func Days(since, now time.Time) int { return max(0, int((now.Sub(since)+time.Hour)/day)) }

// Age gives "under a day" or "12 days".
func Age(since, now time.Time) string {
	if days := Days(since, now); days > 0 {
		return Count(days, "day")
	}
	return "under a day"
}

// Date gives the day in UTC.
func Date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Moment gives the minute in UTC.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Line spells out line breaks, escape codes and marks that reorder text, so that text stays on its line and reads as it is.
// A mask in it reads as masked.
func Line(text string) string { return spellOut(text, unprintable) }

// Block is Line for a place that can hold line breaks and tabs.
func Block(text string) string {
	return spellOut(text, func(r rune) bool { return r != '\n' && r != '\t' && unprintable(r) })
}

// IsPlain is a quick test that Block has nothing to do.
func IsPlain(text []byte) bool {
	for _, b := range text {
		if b > '~' || (b < ' ' && b != '\n') {
			return false
		}
	}
	return !bytes.Contains(text, []byte(maskPrefix))
}

func unprintable(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == unicode.MaxASCII
	}
	return r == 0xFFFE || r == 0xFFFF || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func spellOut(text string, needsIt func(rune) bool) string {
	text = Masks(strings.ToValidUTF8(text, "\uFFFD"))
	if !strings.ContainsFunc(text, needsIt) {
		return text
	}
	var spelt strings.Builder
	for _, r := range text {
		if needsIt(r) {
			spelt.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelt.WriteRune(r)
		}
	}
	return spelt.String()
}

// Shorten cuts text to at most limit characters, the last of them an ellipsis.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Capital starts one of our own sentences with a capital letter.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Sentence ends text with a full stop, unless it has one.
func Sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	kept := make([]string, 0, len(parts))
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
