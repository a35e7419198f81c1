package pullrequest

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTextStaysText(t *testing.T) {
	for given, want := range map[string]string{
		"@team/ops, see @ann":                       "@·team/ops, see @·ann",
		"Fixes #12, GH-3 and https://h/a/issues/4":  "Fixes #·12, GH-·3 and https://h/a/issues/·4",
		"[skip ci] [CI SKIP]":                       "[·skip ci] [·CI SKIP]",
		"web@sha256:12 containers[nginx].image # x": "web@sha256:12 containers[nginx].image # x",
		"a\x1b[2Jb\x00c\u202ed":                     "a [2Jb c d",
	} {
		want = strings.ReplaceAll(want, "·", "\u200b")
		if got := messageOf(Change{Title: given, Text: given}); got != want+"\n\n"+want {
			t.Errorf("%q gives %q", given, got)
		}
	}
	if got := titleOf(Change{Title: "One\n\n" + trailer + "0"}, ""); strings.Contains(got, "\n") {
		t.Errorf("the title is %q", got)
	}
}

func TestALongTextFitsEveryServer(t *testing.T) {
	for _, unit := range []string{"€", "\n\n\n\n\n\n\nx"} {
		long := "x" + strings.Repeat(unit, 100_000)
		change := Change{ID: "1", Title: long, Text: long}
		if body := bodyOf(change); len(body) > 65_535 || !utf8.ValidString(body) || !strings.Contains(body, "(cut)") || len([]rune(titleOf(change, ""))) > 255 {
			t.Errorf("%q: the body has %d bytes", unit, len(body))
		}
	}
}
