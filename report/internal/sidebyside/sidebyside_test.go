package sidebyside_test

import (
	"encoding/json"
	"flag"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftaudit/driftaudit/report/internal/sidebyside"
)

// show puts what is changed in «», and notes in ⟨⟩.
func show(side []sidebyside.Span) string {
	var text strings.Builder
	for _, span := range side {
		switch {
		case span.Changed:
			text.WriteString("«" + span.Text + "»")
		case span.Omission:
			text.WriteString("⟨" + strings.TrimSpace(span.Text) + "⟩")
		default:
			text.WriteString(span.Text)
		}
	}
	return text.String()
}

func TestCompare(t *testing.T) {
	lines, x := strings.Repeat("same\n", 5000), strings.Repeat("x ", 120)
	folded := "same\nsame\nsame\n⟨… 4,994 equal lines …⟩same\nsame\nsame\n"
	for _, c := range [][4]string{
		{`null`, `{"name":"A","value":"true"}`, "", "«name: A\nvalue: \"true\"»"},
		{`"app:v1.10.2"`, `"app:v1.11.2"`, "app:v1.«10».2", "app:v1.«11».2"},
		{`"512Mi"`, `"1Mi"`, "«512Mi»", "«1Mi»"},
		{`1`, `"1"`, "«1»", `«"1"»`},
		{`"true"`, `true`, `«"true"»`, "«true»"},
		{`""`, `"a "`, `""`, `"«a »"`},
		{`["a","b","c"]`, `["a","c"]`, "- a\n«- b\n»- c", "- a\n- c"},
		{`{"a":1,"b":2,"c":3}`, `{"a":9,"b":2,"c":8}`, "a: «1»\nb: 2\nc: «3»", "a: «9»\nb: 2\nc: «8»"},
		{`12345678901234567890`, `null`, "«12345678901234567890»", ""},
		{strconv.Quote(lines + "a=1"), strconv.Quote(lines + "a=2"), folded + "a=«1»", folded + "a=«2»"},
		{
			strconv.Quote(strings.Repeat("x ", 5000) + "a"), strconv.Quote(strings.Repeat("x ", 5000) + "b"),
			x + "⟨… 9,520 equal characters …⟩" + x + "«a»", x + "⟨… 9,520 equal characters …⟩" + x + "«b»",
		},
		{`null`, strconv.Quote(lines), "", "«" + lines[:4000] + "»⟨… cut here: report.json has the whole value⟩"},
	} {
		left, right := sidebyside.Compare(json.RawMessage(c[0]), json.RawMessage(c[1]))
		if show(left) != c[2] || show(right) != c[3] {
			t.Errorf("%.40s and %.40s give\n%.700s\nand\n%.700s", c[0], c[1], show(left), show(right))
		}
	}
}

func TestEachSideKeepsItsTextAndADifferenceIsMarked(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	unmark := strings.NewReplacer("«", "", "»", "")
	text := rapid.StringMatching(`a\n([ab é]{0,3}\n){0,4}[ab]`)
	rapid.Check(t, func(t *rapid.T) {
		desired, live := text.Draw(t, "desired"), text.Draw(t, "live")
		left, right := sidebyside.Compare(json.RawMessage(strconv.Quote(desired)), json.RawMessage(strconv.Quote(live)))
		marked := strings.Contains(show(left)+show(right), "«")
		if unmark.Replace(show(left)) != desired || unmark.Replace(show(right)) != live || marked != (desired != live) {
			t.Fatalf("got %q and %q", show(left), show(right))
		}
	})
}
