package workbook

import (
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// Widths are in characters, heights in points.
	maxWidth     = 64
	wrapSlack    = 2
	filterButton = 4
	lineHeight   = 15
	headerHeight = 22
	maxRowLines  = 5
	// sampledRows is how many rows decide the widths, which a stream must know before its first row.
	sampledRows = 500
)

// sheet is a table with one record a row.
type sheet struct {
	name    string
	headers []string
	rows    int
	row     func(i int) []cell
}

type column[T any] struct {
	header string
	cell   func(*T) cell
}

func newSheet[T any](name string, records []T, columns []column[T]) sheet {
	s := sheet{name: name, rows: len(records)}
	for _, c := range columns {
		s.headers = append(s.headers, c.header)
	}
	s.row = func(i int) []cell {
		cells := make([]cell, len(columns))
		for j, c := range columns {
			cells[j] = c.cell(&records[i])
		}
		return cells
	}
	return s
}

func (b *book) stream(s sheet) error {
	if _, err := b.file.NewSheet(s.name); err != nil {
		return err
	}
	out, err := b.file.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	if err := b.layOut(out, s); err != nil {
		return err
	}
	for i := range s.rows {
		cells, tallest := s.row(i), 1
		for _, c := range cells {
			tallest = max(tallest, c.lines)
		}
		if err := b.setRow(out, i+2, cells, lineHeight*min(tallest, maxRowLines)+2); err != nil {
			return err
		}
	}
	corner, err := excelize.CoordinatesToCellName(len(s.headers), s.rows+1)
	if err != nil {
		return err
	}
	table := &excelize.Table{Range: "A1:" + corner, Name: strings.ReplaceAll(s.name, " ", "_"), StyleName: "TableStyleLight1"}
	if err := out.AddTable(table); err != nil {
		return err
	}
	return out.Flush()
}

// layOut sets the widths, and writes and freezes the header.
func (b *book) layOut(out *excelize.StreamWriter, s sheet) error {
	widths, headers := make([]int, len(s.headers)), make([]cell, len(s.headers))
	for j, header := range s.headers {
		widths[j], headers[j] = len(header)+filterButton, text(header).as(headerLook)
	}
	for i := 0; i < s.rows; i += 1 + s.rows/sampledRows {
		for j, c := range s.row(i) {
			widths[j] = max(widths[j], min(c.width+wrapSlack, maxWidth))
		}
	}
	for j, width := range widths {
		if err := out.SetColWidth(j+1, j+1, float64(width)); err != nil {
			return err
		}
	}
	if err := out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return b.setRow(out, 1, headers, headerHeight)
}

func (b *book) setRow(out *excelize.StreamWriter, row int, cells []cell, height int) error {
	values := make([]any, len(cells))
	for j, c := range cells {
		values[j] = excelize.Cell{StyleID: b.styles[c.look], Value: c.value}
	}
	return out.SetRow(fmt.Sprintf("A%d", row), values, excelize.RowOpts{Height: float64(height)})
}

func each[T any](items []T, word func(T) string) cell {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return lines(words)
}
