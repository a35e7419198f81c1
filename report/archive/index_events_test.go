package archive

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
)

func TestTheIndexKeepsAnEventAsReverted(t *testing.T) {
	f, res := inFolder(t), resultAt(day(1), "event")
	res.Findings[0].Event = &result.Event{Time: day(1), UndoneAt: day(1), UndoneBy: result.UndoneBySelfHeal}
	must(addReviewed(t.Context(), f.Archive, res))(t)
	f.audit(2)
	_, section, found := strings.Cut(f.index(IndexOptions{}), `<section id="reverted">`)
	if !found || strings.Count(section, "Drift event") != 1 {
		t.Errorf("the section is %q", section)
	}
}
