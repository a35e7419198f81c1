package workbook

import (
	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
)

// look names a style. Each severity is one too.
type look string

const (
	plainLook  look = "plain"
	numberLook look = "number"
	momentLook look = "moment"
	headerLook look = "header"
	// These are for the summary, where a text runs on into the empty cells beside it.
	numberHeaderLook look = "number header"
	titleLook        look = "title"
	noteLook         look = "note"
	alertLook        look = "alert"
)

const (
	ink        = "151A26"
	textFormat = 49 // "@": a cell stays text even when someone edits it.
	intFormat  = 3  // "#,##0"
)

var severityColors = map[result.Severity]struct{ text, fill, bar string }{
	result.Critical: {"FFFFFF", "9F1239", "9F1239"},
	result.High:     {"B8301A", "FCE6E1", "EA5A36"},
	result.Medium:   {"875300", "FDF3E0", "EFB034"},
	result.Low:      {"2A58AB", "E9F0FC", "6C9BE8"},
	result.Info:     {"5B6475", "F1F3F6", "B6BDCA"},
}

type styles map[look]int

func newStyles(file *excelize.File) (styles, error) {
	top := &excelize.Alignment{Vertical: "top", WrapText: true}
	dateFormat := "yyyy-mm-dd hh:mm"
	header := func(horizontal string) *excelize.Style {
		return &excelize.Style{
			Font: font("FFFFFF", 11, true), Fill: solid(ink),
			Alignment: &excelize.Alignment{Vertical: "center", Horizontal: horizontal},
		}
	}
	ids := styles{}
	var failure error
	define := func(l look, style *excelize.Style) {
		if failure == nil {
			ids[l], failure = file.NewStyle(style)
		}
	}
	define(plainLook, &excelize.Style{Alignment: top, NumFmt: textFormat})
	define(numberLook, &excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", Horizontal: "right", Indent: 1}, NumFmt: intFormat})
	define(momentLook, &excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", Horizontal: "left"}, CustomNumFmt: &dateFormat})
	define(headerLook, header("left"))
	define(numberHeaderLook, header("right"))
	define(titleLook, &excelize.Style{Font: font(ink, 18, true)})
	define(noteLook, &excelize.Style{Font: font("5B6475", 11, false)})
	define(alertLook, &excelize.Style{Font: font("B8301A", 11, true)})
	for _, s := range result.Severities() {
		define(look(s), &excelize.Style{Alignment: top, Font: font(severityColors[s].text, 11, true), Fill: solid(severityColors[s].fill)})
	}
	return ids, failure
}

func font(color string, size float64, bold bool) *excelize.Font {
	return &excelize.Font{Family: "Calibri", Color: color, Size: size, Bold: bold}
}

func solid(color string) excelize.Fill {
	return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{color}}
}
