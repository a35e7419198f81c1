package mail_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
)

const runsInAHistory = 8

func agree[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// countsIn counts a result's findings one by one, and does not trust its totals.
func countsIn(res *result.Result) counts {
	count := func(findings []result.Finding, applies func(result.Finding) bool) (n int) {
		for _, f := range findings {
			if f.Severity != result.Info && applies(f) {
				n++
			}
		}
		return n
	}
	all := func(result.Finding) bool { return true }
	return counts{
		Open:     count(res.Findings, func(f result.Finding) bool { return !f.Waived() }),
		New:      count(res.Findings, func(f result.Finding) bool { return !f.Waived() && f.Status == result.New }),
		Waived:   count(res.Findings, func(f result.Finding) bool { return f.Waived() }),
		CameBack: count(res.Findings, func(f result.Finding) bool { return f.CameBack > 0 }),
		Resolved: count(res.Resolved, all), Unverified: count(res.Unverified, all),
	}
}

func wantToAddUp(t *testing.T, what string, res, baseline *result.Result) {
	t.Helper()
	open := res.Change.Before
	for _, n := range res.Change.Came {
		open += n
	}
	for _, n := range res.Change.Went {
		open -= n
	}
	now := countsIn(res)
	// No finding changes its team here, so that term could only hide a fault in the others.
	unexplained := res.Change.Came[result.MovedTeam] + res.Change.Went[result.MovedTeam]
	agree(t, what+": before, new, the sum, after and unexplained",
		[]int{res.Change.Before, res.Change.Came[result.MovedNew], open, res.Change.After, unexplained},
		[]int{countsIn(baseline).Open, now.New, now.Open, now.Open, 0})
}

func TestRandomHistoriesAddUp(t *testing.T) {
	t.Parallel()
	moves := map[result.Move]bool{}
	for seed := range uint64(200) {
		e := newEstate(seed)
		var runs []*result.Result
		var last *result.Result
		for n := range runsInAHistory {
			what := fmt.Sprintf("seed %d, run %d", seed, n+1)
			judged, want := e.audit(day(n + 1))
			res := mustReview(t, judged, report.ReviewOptions{Baseline: last, Waivers: e.waivers})
			agree(t, what, countsIn(res), want)
			if last != nil {
				wantToAddUp(t, what, res, last)
				shop := []string{"shop"}
				wantToAddUp(t, what+", for a team", report.ForTeams(res, shop), report.ForTeams(last, shop))
				// A weekly mail measures from a run that is older than the baseline.
				mailed := runs[e.random.IntN(len(runs))]
				wantToAddUp(t, what+", since a mail", mustReview(t, res, report.ReviewOptions{Baseline: mailed}), mailed)
			}
			for _, f := range append(res.Findings, append(res.Resolved, res.Unverified...)...) {
				moves[f.Move] = true
			}
			runs, last = append(runs, res), res
		}
		if t.Failed() {
			return
		}
	}
	delete(moves, "")
	agree(t, "the ways to come and go that occurred", len(moves), 10)
}

func mustReview(t *testing.T, res *result.Result, options report.ReviewOptions) *result.Result {
	t.Helper()
	reviewed, err := report.Review(res, options)
	if err != nil {
		t.Fatal(err)
	}
	return reviewed
}

func TestEveryOutputAgreesOnRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, e := newFixture(t, testsmtp.Options{}), newEstate(seed)
			f.config.Schedule = ""
			var wanted []counts
			for n := range runsInAHistory {
				judged, want := e.audit(day(n + 1))
				f.waivers = e.waivers
				options := f.archived(judged)
				f.check(f.send(options))
				f.wantOutputs(options.Result, f.server.Take(t), want, wanted)
				wanted = append(wanted, want)
			}
			var index strings.Builder
			f.check(f.archive.WriteIndex(t.Context(), &index, archive.IndexOptions{Verify: archive.VerifyOptions{Now: day(runsInAHistory)}}))
			wantIndex(t, index.String(), wanted)
		})
	}
}

var tags = regexp.MustCompile(`(?s)<style>.*?</style>|<script.*?</script>|<[^>]*>`)

func words(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(markup, " "))), " ")
}

// figure adds up the numbers that a pattern finds, since an output leaves out what is zero.
func figure(text, pattern string) (sum int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		sum += n
	}
	return sum
}

func (f *fixture) encoded(res *result.Result, format report.Format) string {
	var out strings.Builder
	f.check(report.Encode(&out, res, format))
	return out.String()
}

func (f *fixture) wantOutputs(res *result.Result, mails []testsmtp.Message, want counts, earlier []counts) {
	t := f.t
	t.Helper()
	want.CameBack = 0
	page, metrics := f.encoded(res, report.HTML), f.encoded(res, report.Metrics)
	byState := func(pattern string, names ...string) counts {
		of := func(i int) int { return figure(page+metrics, fmt.Sprintf(pattern, names[i])) }
		return counts{Open: of(0), New: of(1), Waived: of(2), Unverified: of(3), Resolved: of(4)}
	}
	listed := byState(`<details class="list" id="%s".*?<span class="count">(\d+)`, "open", "none", "waived", "unverified", "resolved")
	listed.New = figure(page, `href="\?age=new&amp;severity=[^"]*" data-filter>(\d+)</a></td>`)
	agree(t, "the page's lists", listed, want)
	agree(t, "the metrics", byState(`driftaudit_findings\{severity="(?:critical|high|medium|low)",state="%s"\} (\d+)`,
		"open", "new", "waived", "unverified", "resolved"), want)
	agree(t, "the workbook", f.countsInWorkbook(res), want)

	var terminal strings.Builder
	f.check(report.WriteSummary(&terminal, res, report.SummaryOptions{}))
	texts := map[string]string{"the Markdown": f.encoded(res, report.Markdown), "the terminal": terminal.String()}
	// A run that stops early is mailed once a day at most, and the next mail measures from before it.
	for _, mail := range mails {
		if len(earlier) == 0 || strings.Contains(mail.Text, "over 1 audit.") {
			texts["the mail's text"], texts["the mail's HTML"] = mail.Text, mail.HTML
			agree(t, "the subject", mail.Subject, report.Verdict(res))
		}
	}
	for name, text := range texts {
		text = words(text)
		agree(t, name+": open and waived",
			[]int{figure(text, `(\d+) open findings?`), figure(text, `open findings?(?: \([^)]*\))?, (\d+) waived`)}, []int{want.Open, want.Waived})
		wantSum(t, name, text, want, earlier)
	}
	verdict := report.Verdict(res)
	agree(t, "the verdict: resolved and unverified", []int{figure(verdict, `(\d+) resolved`), figure(verdict, `(\d+) unverified`)}, []int{want.Resolved, want.Unverified})
	wantSum(t, "the page", words(page), want, earlier)
}

var sumPattern = regexp.MustCompile(`(\d+) open (?:before|on [\d-]+)([^=]*)= (\d+) open now`)

// wantSum does the arithmetic that a reader would.
func wantSum(t *testing.T, name, text string, want counts, earlier []counts) {
	t.Helper()
	if len(earlier) == 0 {
		return
	}
	before, sum := earlier[len(earlier)-1].Open, sumPattern.FindStringSubmatch(text)
	if sum == nil {
		agree(t, name+" has no sum, so nothing can have changed", []int{want.Open, want.New}, []int{before, 0})
		return
	}
	first, last := figure(sum[1], `(\d+)`), figure(sum[3], `(\d+)`)
	agree(t, name+": "+sum[0], []int{first, first + figure(sum[2], `\+ (\d+)`) - figure(sum[2], `− (\d+)`), last}, []int{before, want.Open, want.Open})
}

func (f *fixture) countsInWorkbook(res *result.Result) counts {
	book, err := excelize.OpenReader(bytes.NewReader([]byte(f.encoded(res, report.XLSX))))
	f.check(err)
	defer book.Close()
	rows, err := book.GetRows("Summary")
	f.check(err)
	const totalColumn = 5
	totals := map[string]int{}
	for _, row := range rows {
		if len(row) > totalColumn {
			name := strings.ToLower(row[0])
			totals[name[strings.LastIndex(name, " ")+1:]] = figure(row[totalColumn], `(\d+)`)
		}
	}
	return counts{Open: totals["open"], New: totals["new"], Waived: totals["waived"], Unverified: totals["unverified"], Resolved: totals["resolved"]}
}

func wantIndex(t *testing.T, index string, wanted []counts) {
	t.Helper()
	resolved := 0
	for n, want := range wanted {
		_, row, _ := strings.Cut(index, fmt.Sprintf(`<tr id="run-%d">`, n+1))
		row, _, _ = strings.Cut(row, `<tr id=`)
		var cells []int
		for _, cell := range regexp.MustCompile(`<td class="number(?: zero)?">(?:<a [^>]*>)?(\d+)`).FindAllStringSubmatch(row, -1) {
			cells = append(cells, figure(cell[1], `(\d+)`))
		}
		const severities = 4
		agree(t, fmt.Sprint("the index on run ", n+1), cells[severities:], []int{want.Open, want.New, want.Resolved, want.Waived, want.Unverified})
		wantSum(t, "the index", words(row), want, wanted[:n])
		resolved += want.Resolved
	}
	last, text := wanted[len(wanted)-1], words(index)
	for name, want := range map[string]int{"Open": last.Open, "Waived": last.Waived, "Unverified": last.Unverified, "Resolved": resolved} {
		agree(t, "the index at the end: "+name, figure(text, name+` (\d+) (?:at the end|median)`), want)
	}
}
