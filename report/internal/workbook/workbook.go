// Package workbook writes a result as an XLSX file.
package workbook

import (
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Write writes the workbook of a reviewed result.
func Write(w io.Writer, res *result.Result) error {
	file := excelize.NewFile()
	defer file.Close()
	for i, finding := range res.Findings {
		row := []string{finding.ID, string(finding.Severity), string(finding.Application), finding.Summary}
		if err := file.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row); err != nil {
			return err
		}
	}
	return file.Write(w)
}
