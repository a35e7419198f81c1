package report_test

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/driftaudit/driftaudit/internal/testbrowser"
)

func TestPageLinksAndLayout(t *testing.T) {
	browser := testbrowser.Start(t)
	for name, scenario := range map[string]func(*testing.T, tab){
		"address": addressFollowsWhatIsOpen, "back": backUndoesAFilter, "old links": oldLinks, "counts": countsLeadToWhatTheyCount,
		"waivers": waiversByState, "groups": groupsUnderAFilter,
		"phone": onAPhone, "paper": onPaper, "trend": trendHasItsFigures, "theme": themeIsRemembered,
	} {
		t.Run(name, func(t *testing.T) {
			page := browser.NewPage(t)
			testbrowser.Call(page, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
			scenario(t, tab{page, t})
			equal(t, "console", page.Problems(), nil)
		})
	}
}
