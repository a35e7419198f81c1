package mail_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report/mail"
)

func TestTheBodyPutsBlindSpotsAndNewsFirst(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.config.SubjectPrefix, f.config.ArchiveURL = "[prod]", "https://evidence.example.com/prod/"
	waiver := func(id string, expires int) result.Waiver {
		return result.Waiver{ID: id, Fields: []string{"*"}, Severity: result.High, Reason: "Load test", Approver: lead, Expires: day(expires)}
	}
	f.waivers = []result.Waiver{waiver("shop-waived", 12), waiver("shop-lapsed", 5), waiver("shop-later", 300)}
	week := func(n int) *result.Result {
		res := resultAt(day(n), "shop-waived", "shop-lapsed", "shop-later")
		stuck := finding("shop-stuck", result.Critical)
		stuck.Category = result.Stuck
		res.Findings = append(res.Findings, stuck, finding("shop-context", result.Info))
		return res
	}
	f.wantMail(f.archived(week(1)), "[prod] 1 critical, 2/2 audited")

	res := week(8)
	res.Findings = append(res.Findings, finding("shop-minor", result.Low), finding("shop-major", result.High))
	res.Applications[1].Coverage, res.Applications[1].Reason = result.Failed, "the repository is down"
	message := f.wantMail(f.archived(res), "[prod] 1 new high, 1 new low, 1 reopened, 1/2 audited")[0]
	wantInOrder(t, message, "What could not be audited", "argocd/ledger", "the repository is down",
		"1 reopened by an expired waiver = 4 open now", "Cause of shop-lapsed",
		"Cause of shop-major", "Deployment shop/web", "team shop · prod · written by kubectl-edit · a sync would not fix it",
		"data.shop-major", "Git", "2", "Live", "7", "Fix shop-major", "https://evidence.example.com/prod/"+f.run.Manifest.Folder+"/report.html#f-shop-major",
		"Cause of shop-minor", "Stuck the longest", "argocd/shop", "7 days",
		"Waivers to renew", "finding shop-lapsed", "expired 2026-06-05", "finding shop-waived", "expires 2026-06-12",
		"Attached: report.html, report.xlsx, report.json", f.run.Digest)
	for _, absent := range []string{"shop-context", "shop-later", "Cause of shop-waived"} {
		if strings.Contains(message.Text+message.HTML, absent) {
			t.Errorf("the body has %q", absent)
		}
	}
	if id := message.Header.Get("Message-ID"); !strings.HasSuffix(id, "@example.com>") || message.Header.Get("Auto-Submitted") != "auto-generated" {
		t.Errorf("the header is %v", message.Header)
	}
}

func TestLongValuesAreCutAroundTheirDifference(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	res, same := resultAt(day(1), "shop-a"), strings.Repeat("option=1;", 50)
	res.Findings[0].Fields[0].Desired, res.Findings[0].Fields[0].Live = []byte(`"`+same+"tls=on;"+same+`"`), []byte(`"`+same+"tls=off;"+same+`"`)
	wantInOrder(t, f.wantMail(f.archived(res), "1 high, 2/2 audited")[0], "Git", "…", "tls=on;", "…", "Live", "…", "tls=off;", "…")
}

// everythingIn gives all that a reader of the mail can get at.
func everythingIn(t *testing.T, message testsmtp.Message) string {
	t.Helper()
	all := message.Subject + message.Text + message.HTML + string(message.Attachments["report.html"]) + string(message.Attachments["report.json"])
	workbook := message.Attachments["report.xlsx"]
	sheets, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	if err != nil {
		t.Fatal(err)
	}
	var unpacked strings.Builder
	for _, file := range sheets.File {
		content, _ := fs.ReadFile(sheets, file.Name)
		unpacked.Write(content)
	}
	return all + unpacked.String()
}

func TestATeamGetsOnlyItsOwn(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	f.config.Routes = []mail.Route{shopRoute, {Name: "typo", To: []string{shopTeam}, Teams: []string{"shopp"}}}
	f.waivers = []result.Waiver{{ID: "ledger-waived", Fields: []string{"*"}, Severity: result.High, Reason: "For ledger", Approver: lead, Expires: day(9)}}
	f.check(f.send(f.archived(resultAt(day(1), "ledger-fixed", "shop-fixed"))))
	f.server.Take(t)
	f.archived(resultAt(day(2), "ledger-fleeting", "shop-fleeting"))
	res := resultAt(day(8), "ledger-new", "ledger-waived", "shop-new")
	res.Gaps = []result.Gap{{Application: "argocd/ledger", Kind: "Secret", Reason: "forbidden in ledger"}}
	messages := f.wantMail(f.archived(res),
		"2 new high, 2 resolved, 2/2 audited, 1 gap", "1 new high, 1 resolved, 1/1 audited (shop)", "nothing audited, 0/0 audited (typo)")

	wantInOrder(t, messages[0], "forbidden in ledger", "ledger-new", "For ledger", "ledger-fixed", "ledger-fleeting")
	wantInOrder(t, messages[1], "For shop", "shop-new", "shop-fixed", "shop-fleeting")
	wantInOrder(t, messages[2], "No Application belongs to shopp")
	if !slices.Equal(messages[1].To, []string{shopTeam}) || strings.Contains(everythingIn(t, messages[1]), "ledger") {
		t.Errorf("the team's mail went to %q, or names the other team", messages[1].To)
	}
}

func TestReportsBeyondTheLimitAreNamedInstead(t *testing.T) {
	f := newFixture(t, testsmtp.Options{})
	options := f.archived(resultAt(day(1)))
	f.config.Schedule, options.Archive = "", nil
	whole := f.wantMail(options, clean)[0].Attachments

	f.config.MaxAttachmentMB = new(float64(len(whole["report.html"])+len(whole["report.xlsx"])+len(whole["report.json"])/2) / 1e6)
	message := f.wantMail(options, clean)[0]
	if names := slices.Sorted(maps.Keys(message.Attachments)); !slices.Equal(names, []string{"report.html", "report.xlsx"}) {
		t.Errorf("it has the attachments %q", names)
	}
	wantInOrder(t, message, "Too large to attach: report.json", "The full reports are in "+f.run.Location())

	f.config.MaxAttachmentMB = new(0.0)
	message = f.wantMail(mail.Options{Result: resultAt(day(3)), ReportDir: "/reports"}, clean)[0]
	if wantInOrder(t, message, "The full reports are in /reports."); len(message.Attachments) > 0 {
		t.Error("a limit of 0 attached something")
	}
}

// fleetAt has Applications with findings, gaps and waivers enough to fill every list, and filler in every text.
func fleetAt(n, applications int, filler string) (*result.Result, []result.Waiver) {
	res := resultAt(day(n))
	res.Run.ArgoCD.URL, res.Applications = "https://argocd.example.com", nil
	var waivers []result.Waiver
	value, _ := json.Marshal(filler)
	for i := range applications {
		name := fmt.Sprintf("app%d%s", i, filler)
		application := result.Application{ID: result.ApplicationID("argocd/" + name), Cluster: name, Team: name, Coverage: result.Audited}
		found := finding(fmt.Sprintf("x-%d-%d", i, n*(i%2)), result.High)
		found.Application, found.Team, found.Cluster, found.Writer, found.Category = application.ID, name, name, name, result.Stuck
		found.Cause, found.Fix = found.ID+filler, result.Fix{Text: filler, Warning: filler}
		found.Fields = []result.Field{{Path: name, Desired: value, Live: value}}
		switch i % 50 {
		case 0:
			application.Coverage, application.Reason = result.Failed, name
		case 2:
			waivers = append(waivers, result.Waiver{ID: found.ID, Fields: []string{"*"}, Severity: result.High, Reason: filler, Approver: filler, Expires: day(9)})
		}
		res.Applications, res.Findings = append(res.Applications, application), append(res.Findings, found)
	}
	return res, waivers
}

func fleetMail(t *testing.T, applications int, filler string) testsmtp.Message {
	f := newFixture(t, testsmtp.Options{})
	f.config.MaxAttachmentMB = new(0.0)
	for _, n := range []int{1, 2, 8} {
		var res *result.Result
		res, f.waivers = fleetAt(n, applications, filler)
		f.check(f.send(f.archived(res)))
	}
	return f.server.Take(t)[1]
}

func TestTheBodyStaysUnder80KB(t *testing.T) {
	for name, filler := range map[string]string{"plain": strings.Repeat(" some words", 40), "costly to encode": strings.Repeat("😀", 400)} {
		t.Run(name, func(t *testing.T) {
			message := fleetMail(t, 800, filler)
			t.Logf("%d bytes", len(message.Raw))
			if groups := strings.Count(message.Text, "\n* ["); len(message.Raw) > 80_000 || groups != 10 {
				t.Errorf("it has %d bytes and %d groups", len(message.Raw), groups)
			}
			wantInOrder(t, message, "And 11 more", "The report has 774 more causes", "Stuck", "Waivers", "Resolved", "Appeared and went")
		})
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = `<script>alert(1)</script><img src="x.png">`
	message := fleetMail(t, 20, hostile+strings.Repeat("w", 80)+"\r\nBcc: eavesdropper@example.com\r\n.\r\n")
	if message.Header.Get("Bcc") != "" || len(message.To) != 1 || strings.Contains(message.Text, "\nBcc") {
		t.Errorf("a line break got through:\n%v\n%s", message.Header, message.Text)
	}
	file := filepath.Join(t.TempDir(), "mail.html")
	if err := os.WriteFile(file, []byte(message.HTML), 0o600); err != nil {
		t.Fatal(err)
	}
	page := testbrowser.Open(t, testbrowser.FileURL(file))
	if !strings.Contains(testbrowser.Eval[string](page, `document.body.innerText`), hostile) {
		t.Error("the page does not show the text as it is")
	}
	if n := testbrowser.Eval[int](page, `document.querySelectorAll("script, img, svg, body style, link").length`); n > 0 {
		t.Errorf("the page has %d elements that mail clients drop or that a name smuggled in", n)
	}
	if testbrowser.Eval[bool](page, `document.body.style.width = "360px", document.body.scrollWidth > 360`) {
		t.Error("long names make the mail wider than a phone")
	}
	if trouble := slices.Concat(page.Problems(), page.Requests()); len(trouble) > 0 {
		t.Errorf("the page caused %q", trouble)
	}
}
