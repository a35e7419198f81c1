package main

import (
	"errors"
	"strings"
	"testing"
)

func TestLogIsMaskedAndCannotSteerATerminal(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var output strings.Builder
		log := newLogger(&output, logConfig{Format: format}).With("remote", "https://me:MARKED@host/a.git")
		log.Warn("cannot fetch https://me:MARKED@host/\x1b[2J", "error", errors.New("password=MARKED\x1b[2J"), "attempts", 3)
		log.Debug("too fine")
		if text := output.String(); strings.Contains(text, "MARKED") || strings.Contains(text, "\x1b") || strings.Count(text, "\n") != 1 {
			t.Errorf("%s: %q", format, text)
		}
		contains(t, output.String(), "cannot fetch", "host/a.git", "attempts")
	}
}

func TestLogLineTakesThePlaceOfProgress(t *testing.T) {
	var stderr strings.Builder
	term := newTerminal(nil, nil, &stderr)
	term.drawProgress("rendering", 1, 2)
	term.log.Warn("slow", "repository", "a b")
	term.drawProgress("listing", 0, 0)
	term.EndProgress()
	equal(t, "stderr", strings.Split(stderr.String(), clearLine),
		[]string{"", "[============            ] 1/2 rendering", "warning: slow repository=\"a b\"\n", "listing", ""})
}
