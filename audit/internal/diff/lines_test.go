package diff

import (
	"fmt"
	"strings"
	"testing"
)

func TestDifferingLines(t *testing.T) {
	var long, other strings.Builder
	for i := range 20_000 {
		fmt.Fprintln(&long, "line", i)
		fmt.Fprintln(&other, "other", i)
	}
	for _, test := range []struct{ a, b, wantA, wantB string }{
		{"a\nb\nc\nd\n", "a\nb\nX\nd\n", "… 2 equal lines …\nc\n… 1 equal line …\n", "… 2 equal lines …\nX\n… 1 equal line …\n"},
		{"a\nb", "a\nb\nc", "… 2 equal lines …\n", "… 2 equal lines …\nc"},
		{"}\na\n}\nkey\n}\n", "}\nkey\n}\n", "}\na\n… 3 equal lines …\n", "… 3 equal lines …\n"},
		{"a\nb\nc\n", "b\nc\na\n", "a\n… 2 equal lines …\n", "… 2 equal lines …\na\n"},
		{"a\nb\n", "c\nd\n", "a\nb\n", "c\nd\n"},
		{
			"a\nb\n", "a\r\nb",
			"… 2 equal lines …\n… CRLF on 0 of them, a line break at the end …\n", "… 2 equal lines …\n… CRLF on 1 of them, no line break at the end …\n",
		},
		{long.String() + "a\n", long.String() + other.String(), "… 20000 equal lines …\na\n", "… 20000 equal lines …\n" + other.String()},
	} {
		if a, b := DifferingLines(test.a, test.b); a != test.wantA || b != test.wantB {
			t.Errorf("%.50q and %.50q give %.99q and %.99q", test.a, test.b, a, b)
		}
	}
}
