package report_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestPage(t *testing.T) {
	browser := testbrowser.Start(t)
	for name, scenario := range map[string]func(*testing.T, tab){
		"filters": filtersAndSearch, "links": linksToFindings, "copying": copying, "keyboard": byKeyboard,
		"large": largeReport, "awkward": awkwardPage, "no script": withoutScript, "media": otherMedia, "content": pageContent,
		"people": filterByPerson,
	} {
		t.Run(name, func(t *testing.T) {
			page := browser.NewPage(t)
			testbrowser.Call(page, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
			scenario(t, tab{page, t})
			equal(t, "console", page.Problems(), nil)
			equal(t, "requests", page.Requests(), nil)
		})
	}
}

func filtersAndSearch(t *testing.T, p tab) {
	p.visit(story(t), "")
	p.choose("severity", "high")
	equal(t, "high", p.matches(), []string{"image", "unseen"})
	p.choose("team", "team-ledger")
	equal(t, "high in one team", p.matches(), []string{"image"})
	equal(t, "address", p.text("location.search"), "?severity=high&team=team-ledger")
	p.Do(chromedp.Reload())
	equal(t, "after a reload", p.matches(), []string{"image"})

	for _, c := range [][3]string{
		{"check", "pending-sync", "secret"}, {"age", "worse", "grown"}, {"age", "new", "secret rule tier-1 tier-2 scaled"},
		{"age", "7", "grown lapsed image unseen waived fixed"}, {"age", "30", ""}, {"application", "argocd/vault", "lapsed"},
		{"category", "ignore-rule", "rule"}, {"team", "(no team)", "rule"},
		{"cluster", "in-cluster", "grown secret lapsed tier-1 tier-2 image unseen waived fixed scaled"},
	} {
		p.click("button[type=reset]")
		p.choose(c[0], c[1])
		equal(t, c[0]+"="+c[1], strings.Join(p.matches(), " "), c[2])
	}
	for words, want := range map[string]string{"APP:1.7.2": "image", "webhook search": "tier-2", "istio.io/tag": "waived", "YYYY": ""} {
		p.click("button[type=reset]")
		p.Do(chromedp.SendKeys(chromedp.CSS("[name=q]"), words))
		equal(t, "search for "+words, strings.Join(p.matches(), " "), want)
	}
	p.click(`.bar[href*="critical"]`)
	equal(t, "a click on a chart", p.matches(), []string{"grown"})
	p.visit(story(t), "?team=gone")
	equal(t, "a team that this report lacks", p.matches(), []string{})
}

func linksToFindings(t *testing.T, p tab) {
	p.visit(story(t), "?team=team-vault")
	p.click(`.headlines a[href="#f-image"]`)
	p.await(`document.querySelector("#f-image .diff").checkVisibility()`)
	equal(t, "marked in Git and live", p.texts("#f-image mark"), []string{"8.0", "7.2"})
	equal(t, "verdicts", p.texts("#f-image .verdicts b"), []string{"Synced", "Silent drift"})
	equal(t, "links", p.list(`[...document.querySelectorAll("#f-image aside a[href^=http]")].map(a => a.href)`), []string{
		"https://argocd.example.com/applications/argocd/ledger",
		"https://github.com/example/fleet/blob/0123abc/charts/web/values.yaml#L12", "https://git.example.com/platform/apps/commit/" + strings.Repeat("c0ffee12", 5),
	})
	equal(t, "links that lead nowhere", p.list(`[...document.querySelectorAll("a[href^='#'], a[data-filter]")].map(a => a.hash).filter(hash => !document.getElementById(decodeURIComponent(hash.slice(1))))`), []string{})

	p.visit(story(t), "#f-fixed")
	p.await(`document.querySelector("#f-fixed .diff").checkVisibility()`)
	p.await(`(({top}) => top > 0 && top < 200)(document.getElementById("f-fixed").getBoundingClientRect())`)
}

func copying(t *testing.T, p tab) {
	_, second, _ := sample.Story()
	p.visit(second, "#f-image")
	equal(t, "the fix", p.copyFrom("#f-image .fix"), "jsonPointers:\n  - /spec/replicas\n")

	p.click("#f-image .draft summary")
	filled := strings.NewReplacer(`reason: ""`, "reason: r", `approver: ""`, "approver: a", `expires: ""`, "expires: 2031-01-01").
		Replace(p.copyFrom("#f-image .draft"))
	res := review(t, second, nil, must(loadWaivers(t, filled))(t)...)
	equal(t, "what the copied waiver covers", res.Waivers[0].Findings, []string{"image"})

	p.await(`!Object.defineProperty(navigator, "clipboard", {value: undefined}).clipboard`)
	equal(t, "without the clipboard API", strings.TrimSpace(p.copyFrom("#f-image .fix")), "jsonPointers:\n  - /spec/replicas")
}

func byKeyboard(t *testing.T, p tab) {
	p.visit(story(t), "")
	testbrowser.Call(p.Page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	p.Do(chromedp.KeyEvent("data.token"))
	equal(t, "address", p.text("location.search"), "?q=data.token")
	equal(t, "matches", p.matches(), []string{"secret"})
	for i := 0; p.text(`document.activeElement.parentElement.id`) != "f-secret"; i++ {
		if p.Do(chromedp.KeyEvent(kb.Tab)); i > 15 {
			t.Fatal("Tab does not reach the finding")
		}
	}
	p.Do(chromedp.KeyEvent(kb.Enter))
	p.await(`document.querySelector("#f-secret .copy")?.checkVisibility()`)
	equal(t, "masked values", p.texts("#f-secret .diff td"), []string{"‹masked 111111›", "‹masked 444444›"})
}

func largeReport(t *testing.T, p tab) {
	res := fleet(t, 100, 800)
	last := res.Resolved[len(res.Resolved)-1]
	p.visit(res, "?q="+last.Commit.SHA[:8])
	equal(t, "a search in details that are not yet parsed", p.matches(), []string{last.ID})

	p.visit(res, "")
	const rows = `[...document.querySelectorAll("#open > .rows > details")].filter(row => row.checkVisibility()).length`
	p.await(rows + " === 50")
	p.click("#open > .rows > .more")
	p.await(rows + " > 50")

	isLargeAndLate := func(group result.Group) bool { return group.Severity == result.Info && len(group.Findings) > 50 }
	late := res.Groups[slices.IndexFunc(res.Groups, isLargeAndLate)]
	id := late.Findings[50]
	team := find(t, res.Findings, id).Team
	ofTeam := slices.DeleteFunc(slices.Clone(late.Findings), func(id string) bool { return find(t, res.Findings, id).Team != team })
	p.visit(res, "?team="+team)
	equal(t, "matches in a group that is still text", p.texts("#"+late.ID+" .matching"), []string{strconv.Itoa(len(ofTeam))})
	p.click("#" + late.ID + " > summary")
	p.await(`document.querySelectorAll("#` + late.ID + ` .finding:not([hidden])").length === ` + strconv.Itoa(len(ofTeam)))

	p.visit(res, "#f-"+id)
	equal(t, "the fix of a finding beyond its group's first page", p.copyFrom("#f-"+id+" .fix"), find(t, res.Findings, id).Fix.Snippets[0].Text)
}

func awkwardPage(t *testing.T, p tab) {
	res := awkward(t)
	res.Run.ArgoCD.URL, res.Findings[1].Commit.RepoURL = "javascript:ran=1", "javascript://host/%0Aran=1"
	large := fleet(t, 10, 310)
	large.Findings = append(large.Findings, res.Findings[len(res.Findings)-1])
	for _, res := range []*result.Result{res, review(t, large, nil)} {
		p.visit(res, "")
		p.await(`[...document.querySelectorAll("details:has(noscript)")].map(fold => fold.open = true).length === 0`)
		equal(t, "elements and links from the data", p.texts(`main script, img, a[href^=javascript]`), []string{})
		equal(t, "a script ran", p.text(`typeof ran`), "undefined")
		want := strings.Replace(shownText, `\x00`, "\uFFFD", 1) // HTML has no way to hold NUL.
		equal(t, "a summary shows the text", strings.Contains(strings.Join(p.texts(".summary"), ""), want), true)
	}
}

func withoutScript(t *testing.T, p tab) {
	testbrowser.Call(p.Page, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	res := fleet(t, 100, 310)
	p.visit(res, "")
	equal(t, "findings with their details", len(p.texts(".finding .summary")), len(res.Findings)+len(res.Resolved))
	equal(t, "dead controls", p.text(`String(document.getElementById("filters").checkVisibility())`), "false")
	p.click("#resolved > summary")
	p.click("#resolved .group > summary")
	p.click("#resolved .group .finding > summary")
	equal(t, "details can be opened", p.text(`String(document.querySelector("#resolved .group .diff").checkVisibility())`), "true")
}

func otherMedia(t *testing.T, p tab) {
	const background = "getComputedStyle(document.body).backgroundColor"
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	p.visit(story(t), "#f-grown")
	testbrowser.Call(p.Page, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark})
	equal(t, "dark", p.text(background), "rgb(13, 16, 23)")
	p.click("#theme")
	equal(t, "switched to light", p.text(background), "rgb(246, 247, 249)")

	p.Do(chromedp.EmulateViewport(360, 740))
	p.await("document.documentElement.scrollWidth <= innerWidth")

	p.click("#theme")
	testbrowser.Call(p.Page, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print", Features: dark})
	equal(t, "paper", p.text(background), "rgb(255, 255, 255)")
	p.await(`[...document.querySelectorAll("#open .diff, #resolved .finding")].every(element => element.checkVisibility())`)
}

func pageContent(t *testing.T, p tab) {
	res := story(t)
	res.Run.Incomplete = "timed out"
	p.visit(res, "")
	for i, want := range totalsTable(t, res) {
		equal(t, "totals", p.texts("#totals tbody tr:nth-child("+strconv.Itoa(i+1)+") td"), want)
	}
	equal(t, "lists", p.texts(".list > summary .count"), []string{"7", "1", "1", "1", "1"})
	for section, wanted := range map[string][]string{
		"#overview": {"timed out", "connection refused", "--show-managed-fields", "39/40", "1 expired"},
		"#what-if":  {"lacks its group", "Deployment search/search: spec.replicas"},
		"#rules":    {".spec.template", "containers[app].image", "kinds: [Endpoints]"},
		"#noise":    {"The API server filled in a default.", "1,234"},
		"#about":    {"CC8.1", "not a person"},
	} {
		for _, want := range wanted {
			equal(t, section+" has "+want, strings.Contains(p.texts(section)[0], want), true)
		}
	}
	equal(t, "info is on the first screen", strings.Contains(p.texts("#overview")[0], "autoscaler"), false)
	equal(t, `the page says "compliant"`, strings.Contains(strings.ToLower(p.texts("body")[0]), "compliant"), false)

	p.visit(run(0), "")
	equal(t, "a clean run", p.texts(".headlines .empty"), []string{"No open findings. 24 resources compared with Git, and nothing left unread."})
	p.visit(fail(run(0), 0), "")
	equal(t, "a run with a gap", p.texts(".headlines .empty"), []string{"No open findings in what could be audited."})
}

func savePage(t testing.TB, res *result.Result) string {
	t.Helper()
	return testbrowser.FileURL(saveFile(t, filepath.Join(t.TempDir(), "report.html"), encode(t, res, report.HTML)))
}
