package kube

import (
	"strings"
	"testing"
)

func TestTextsComeOutAsTheyWentIn(t *testing.T) {
	// Their lengths take one, two and three bytes.
	texts := []string{"", "a", "\x00\xff", strings.Repeat("b", 127), strings.Repeat("c", 128), "", strings.Repeat("d", 1<<14), ""}
	rest := TextsOf(texts...)
	for i, want := range texts {
		if got := rest.Next(); got != want {
			t.Fatalf("text %d has %d bytes, want %d", i, len(got), len(want))
		}
	}
	if rest != "" || rest.Next() != "" {
		t.Errorf("%q is left", rest)
	}
}
