package workbook

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const summarySheet = "Summary"

// summary is not streamed: it is small, and a stream cannot hold a chart.
func (b *book) summary(res *result.Result) error {
	rows := append(headline(res), nil)
	totalsRow := len(rows) + 1
	rows = slices.Concat(rows, totalsTable(res.Totals), [][]cell{nil}, changeTable(res), coverageTable(res.Totals), [][]cell{nil}, teamsTable(res))
	if err := b.file.SetSheetName(b.file.GetSheetName(0), summarySheet); err != nil {
		return err
	}
	for i, row := range rows {
		for j, c := range row {
			if err := b.setCell(j+1, i+1, c); err != nil {
				return err
			}
		}
	}
	return errors.Join(
		b.file.SetColWidth(summarySheet, "A", "A", 34),
		b.file.SetColWidth(summarySheet, "B", "G", 11),
		b.file.SetRowHeight(summarySheet, 1, 30),
		b.file.SetSheetView(summarySheet, 0, &excelize.ViewOptions{ShowGridLines: new(false)}),
		b.file.SetSheetProps(summarySheet, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.file.SetPageLayout(summarySheet, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}),
		b.file.AddChart(summarySheet, fmt.Sprintf("I%d", totalsRow), severityChart(totalsRow)),
	)
}

func (b *book) setCell(column, row int, c cell) error {
	name, err := excelize.CoordinatesToCellName(column, row)
	if err != nil {
		return err
	}
	return errors.Join(b.file.SetCellValue(summarySheet, name, c.value), b.file.SetCellStyle(summarySheet, name, name, b.styles[c.look]))
}

func headline(res *result.Result) [][]cell {
	var rows [][]cell
	add := func(l look, line string) { rows = append(rows, []cell{text(present.Line(line)).as(l)}) }
	add(titleLook, "driftaudit: "+present.Verdict(res))
	add(noteLook, present.Join(" · ", "As of "+present.Moment(res.Run.Time), present.Teams(res.OnlyTeams), present.Standing(res.Totals)))
	if res.Baseline != nil {
		add(noteLook, "Compared with the run of "+present.Moment(res.Baseline.Time))
	}
	if agreement := present.Agreement(res.Run.Agreement); agreement != "" {
		add(noteLook, agreement)
	}
	if res.Run.Incomplete != "" {
		add(alertLook, "The run stopped early, so nothing counts as resolved: "+res.Run.Incomplete)
	}
	if len(res.Warnings) > 0 {
		add(alertLook, present.Count(len(res.Warnings), "warning")+": see Run details.")
	}
	if attention := present.WaiverAttention(res); attention != "" {
		add(alertLook, "Waivers: "+attention)
	}
	return rows
}

func headerRow(title string, columns ...string) []cell {
	row := []cell{text(title).as(headerLook)}
	for _, header := range columns {
		row = append(row, text(header).as(numberHeaderLook))
	}
	return row
}

func countsHeader(title string) []cell {
	return headerRow(title, "Critical", "High", "Medium", "Low", "Total", "Info")
}

func countsRow(name string, c result.Counts) []cell {
	return []cell{text(name), number(c.Critical), number(c.High), number(c.Medium), number(c.Low), number(present.Total(c)), number(c.Info)}
}

func totalsTable(sum result.Totals) [][]cell {
	rows := [][]cell{countsHeader("Findings")}
	for _, state := range present.States(sum) {
		rows = append(rows, countsRow(state.Name, state.Counts))
	}
	return rows
}

// changeTable is a column that adds up, with an empty row below it. A first run has none.
func changeTable(res *result.Result) [][]cell {
	if res.Change == nil {
		return nil
	}
	rows := [][]cell{headerRow("Since the last run", "Findings"), {text("Open before"), number(res.Change.Before)}}
	for _, step := range present.Steps(res) {
		rows = append(rows, []cell{text(step.Sign + " " + step.Label), number(step.Count)})
	}
	rows = append(rows, []cell{text("Open now"), number(res.Change.After)})
	if besides := present.ResolvedBesides(res); besides != "" {
		rows = append(rows, []cell{text(besides).as(noteLook)})
	}
	return append(rows, nil)
}

func coverageTable(sum result.Totals) [][]cell {
	a := sum.Applications
	return [][]cell{
		headerRow("Coverage", "Discovered", "Audited", "Partial", "Failed", "Excluded", "Gaps"),
		{text("Applications"), number(a.Discovered), number(a.Audited), number(a.Partial), number(a.Failed), number(a.Excluded), number(sum.Gaps)},
	}
}

func teamsTable(res *result.Result) [][]cell {
	rows := [][]cell{countsHeader("Open by team")}
	teams := res.Trend[len(res.Trend)-1].Teams
	for _, team := range slices.Sorted(maps.Keys(teams)) {
		rows = append(rows, countsRow(present.Team(team), teams[team].Open))
	}
	return rows
}

// severityChart stacks the rows of the totals by severity, but for info.
func severityChart(headerRow int) *excelize.Chart {
	first, last := headerRow+1, headerRow+len(present.States(result.Totals{}))
	labels := *font(ink, 10, false)
	chart := &excelize.Chart{
		Type:       excelize.BarStacked,
		Title:      excelize.ChartTitle{Paragraph: []excelize.RichTextRun{{Text: "Findings by severity", Font: font(ink, 12, true)}}},
		Legend:     excelize.ChartLegend{Position: "bottom", Font: &labels},
		XAxis:      excelize.ChartAxis{ReverseOrder: true, Font: labels},
		YAxis:      excelize.ChartAxis{MajorGridLines: true, Minimum: new(0.0), Font: labels},
		Dimension:  excelize.ChartDimension{Width: 520, Height: 320},
		GapWidth:   new(uint(60)),
		VaryColors: new(false),
	}
	for i, s := range present.Alarms() {
		column := string("BCDE"[i])
		chart.Series = append(chart.Series, excelize.ChartSeries{
			Name:       fmt.Sprintf("%s!$%s$%d", summarySheet, column, headerRow),
			Categories: fmt.Sprintf("%s!$A$%d:$A$%d", summarySheet, first, last),
			Values:     fmt.Sprintf("%s!$%[2]s$%[3]d:$%[2]s$%[4]d", summarySheet, column, first, last),
			Fill:       solid(severityColors[s].bar),
		})
	}
	return chart
}
