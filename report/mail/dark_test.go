package mail_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

// faintTexts lists the texts whose contrast with their ground is below the 4.5 that WCAG asks for.
const faintTexts = `(() => {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const ground = element => (colour => colour === "rgba(0, 0, 0, 0)" ? ground(element.parentElement) : colour)(getComputedStyle(element).backgroundColor);
	return [...document.querySelectorAll("body *")]
		.filter(element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim()))
		.filter(element => (ratio => Math.max(ratio, 1 / ratio) < 4.5)(luminance(getComputedStyle(element).color) / luminance(ground(element))))
		.map(element => element.textContent);
})()`

func TestTheMailInTheDarkAndWithItsWaivers(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	waiver := func(id, reason string) result.Waiver {
		return result.Waiver{ID: id, Fields: []string{"*"}, Severity: result.Low, Reason: reason, Approver: lead, Expires: day(300)}
	}
	f.waivers = []result.Waiver{waiver("shop-grown", "Too small now"), waiver("shop-never", "Left behind")}
	f.wantMail(f.archived(resultAt(day(1), "shop-fixed")), "1 high, 2/2 audited")
	res := resultAt(day(8), "shop-grown")
	res.Findings = append(res.Findings, finding("shop-a", result.Critical), finding("shop-b", result.Medium), finding("shop-c", result.Low))
	res.Applications[1].Coverage, res.Applications[1].Reason = result.Failed, "the repository is down"
	f.check(f.send(f.archived(res)))

	file := filepath.Join(t.TempDir(), "mail.html")
	f.check(os.WriteFile(file, []byte(f.server.Take(t)[0].HTML), 0o600))
	page := testbrowser.Open(t, testbrowser.FileURL(file))
	text := strings.Join(strings.Fields(testbrowser.Eval[string](page, `document.body.innerText`)), " ")
	for _, want := range []string{"Too small now (1 finding; approved by " + lead + ") outgrown", "Left behind (0 findings; approved by " + lead + ") unused"} {
		if !strings.Contains(text, want) {
			t.Errorf("the mail lacks %q:\n%s", want, text)
		}
	}
	for scheme, ground := range map[string]string{"light": "rgb(238, 240, 243)", "dark": "rgb(13, 16, 23)"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		testbrowser.Call(page, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		agree(t, scheme, testbrowser.Eval[string](page, `getComputedStyle(document.body).backgroundColor`), ground)
		agree(t, "faint texts in "+scheme, testbrowser.Eval[[]string](page, faintTexts), []string{})
	}
}
