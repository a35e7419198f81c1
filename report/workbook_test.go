package report_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testbrowser"
	"github.com/driftaudit/driftaudit/report"
)

var sheetNames = []string{
	"Summary", "Findings", "Applications", "Ignore rules", "Waivers", "Resolved", "Unverified", "Coverage gaps",
	"Noise", "Run details", "Kinds listed", "Controls",
}

func openWorkbook(t *testing.T, res *result.Result) *excelize.File {
	t.Helper()
	book := must(excelize.OpenReader(bytes.NewReader(encode(t, res, report.XLSX))))(t)
	t.Cleanup(func() { book.Close() })
	return book
}

// records gives a sheet's rows by their headers.
func records(t *testing.T, book *excelize.File, sheet string, options ...excelize.Options) []map[string]string {
	t.Helper()
	rows := must(book.GetRows(sheet, options...))(t)
	all := make([]map[string]string, len(rows)-1)
	for i, row := range rows[1:] {
		all[i] = map[string]string{}
		for j, value := range row {
			all[i][rows[0][j]] = value
		}
	}
	return all
}

// totalsTable is the totals of report.json as the page and the workbook lay them out.
func totalsTable(t *testing.T, res *result.Result) (rows [][]string) {
	sum := stored(t, res).Totals
	for _, c := range []result.Counts{sum.Open, sum.New, sum.Worsened, sum.Reopened, sum.Waived, sum.Unverified, sum.Resolved} {
		var row []string
		for _, n := range []int{c.Critical, c.High, c.Medium, c.Low, c.Critical + c.High + c.Medium + c.Low, c.Info} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	return rows
}

func TestWorkbook(t *testing.T) {
	res := story(t)
	book := openWorkbook(t, res)
	equal(t, "sheets", book.GetSheetList(), sheetNames)
	for _, sheet := range sheetNames[1:] {
		equal(t, sheet+" has a frozen header", must(book.GetPanes(sheet))(t).YSplit, 1)
		equal(t, sheet+" has a filter", len(must(book.GetTables(sheet))(t)), 1)
	}
	for sheet, want := range map[string]int{
		"Findings": len(res.Findings), "Applications": res.Totals.Applications.Discovered, "Ignore rules": 2, "Waivers": 4,
		"Resolved": 1, "Unverified": 1, "Coverage gaps": res.Totals.Gaps,
	} {
		equal(t, "rows of "+sheet, len(records(t, book, sheet)), want)
	}

	rows := must(book.GetRows("Summary"))(t)
	first := slices.IndexFunc(rows, func(row []string) bool { return len(row) > 0 && row[0] == "Open" })
	for i, want := range totalsTable(t, res) {
		equal(t, rows[first+i][0], rows[first+i][1:], want)
	}

	image := records(t, book, "Findings")[1]
	equal(t, "values", []string{image["Git"], image["Live"], image["First seen (UTC)"], image["Age (days)"]},
		[]string{`"registry.example.com/app:1.8.0"`, `"registry.example.com/app:1.7.2"`, "2030-01-07 06:00", "7"})
	equal(t, "a date is a number", records(t, book, "Findings", excelize.Options{RawCellValue: true})[1]["First seen (UTC)"], "47490.25")
	billing := records(t, book, "Applications")[0]
	equal(t, "a failed Application shows no zero", []string{billing["Coverage"], billing["Open high"]}, []string{"failed", ""})
}

func TestWorkbookTextStaysText(t *testing.T) {
	res := awkward(t)
	equal(t, "a cell", records(t, openWorkbook(t, res), "Findings")[0]["ID"], shownText+"grown")
	file := encode(t, res, report.XLSX)
	parts := must(zip.NewReader(bytes.NewReader(file), int64(len(file))))(t)
	sheets := must(fs.Glob(parts, "xl/worksheets/*.xml"))(t)
	equal(t, "sheets", len(sheets), len(sheetNames))
	for _, name := range sheets {
		if text := string(must(fs.ReadFile(parts, name))(t)); strings.Contains(text, "<f>") || strings.Contains(text, "<f ") {
			t.Errorf("%s has a formula", name)
		}
	}
}

func TestLongTextIsCutVisibly(t *testing.T) {
	for _, c := range []struct {
		text string
		cut  bool
	}{
		{strings.Repeat("é", excelize.TotalCellChars), false},
		{strings.Repeat("<", excelize.TotalCellChars), false},
		{strings.Repeat("a", excelize.TotalCellChars+1), true},
		{strings.Repeat("😀", excelize.TotalCellChars/2+1), true},
	} {
		res := run(0)
		res.Gaps = []result.Gap{{Reason: c.text}}
		got := records(t, openWorkbook(t, res), "Coverage gaps")[0]["Reason"]
		equal(t, "whole", got == c.text, !c.cut)
		equal(t, "marked", strings.HasSuffix(got, "report.json has the whole text]"), c.cut)
		equal(t, "fits", len(utf16.Encode([]rune(got))) <= excelize.TotalCellChars, true)
	}
}

// Without a window, LibreOffice refuses a file that it would offer to repair.
func TestLibreOfficeOpensTheWorkbook(t *testing.T) {
	office, err := exec.LookPath("soffice")
	if err != nil {
		t.Skip("this test needs LibreOffice's soffice on PATH")
	}
	dir := t.TempDir()
	books := map[string]*result.Result{"awkward": awkward(t), "empty": {}}
	arguments := []string{"-env:UserInstallation=" + testbrowser.FileURL(filepath.Join(dir, "profile")), "--headless", "--convert-to", "fods", "--outdir", dir}
	for name, res := range books {
		arguments = append(arguments, saveFile(t, filepath.Join(dir, name+".xlsx"), encode(t, res, report.XLSX)))
	}
	if output, err := exec.CommandContext(t.Context(), office, arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name := range books {
		read := string(must(os.ReadFile(filepath.Join(dir, name+".fods")))(t))
		for _, sheet := range sheetNames {
			equal(t, name+" has "+sheet, strings.Contains(read, `<table:table table:name="`+sheet+`"`), true)
		}
		equal(t, name+" has a chart", strings.Contains(read, `chart:class="chart:bar"`), true)
		equal(t, name+" has a formula", strings.Contains(read, "table:formula"), false)
		equal(t, name+" has dates", strings.Contains(read, `office:date-value="2030-01-07T06:00:00"`), name == "awkward")
	}
}
