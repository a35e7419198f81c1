// Package workbook writes a result as an XLSX file. No cell in it is a formula.
package workbook

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// Write writes the workbook of a reviewed result.
func Write(w io.Writer, res *result.Result) (err error) {
	file := excelize.NewFile()
	defer func() { err = errors.Join(err, file.Close()) }()
	b := &book{file: file}
	if b.styles, err = newStyles(file); err != nil {
		return err
	}
	if err := b.summary(res); err != nil {
		return fmt.Errorf("sheet %s: %w", summarySheet, err)
	}
	for _, s := range append(upgradeSheets(res.Upgrade), sheets(res)...) {
		if err := b.stream(s); err != nil {
			return fmt.Errorf("sheet %s: %w", s.name, err)
		}
	}
	stamp := res.Run.Time.UTC().Format(time.RFC3339)
	properties := &excelize.DocProperties{Title: present.Verdict(res), Creator: "driftaudit", Created: stamp, Modified: stamp}
	if err := file.SetDocProps(properties); err != nil {
		return err
	}
	return file.Write(w)
}

type book struct {
	file   *excelize.File
	styles styles
}

func sheets(res *result.Result) []sheet {
	return slices.Concat([]sheet{findingsSheet(res)}, auditLogSheets(res), []sheet{
		applicationsSheet(res), rulesSheet(res), waiversSheet(res),
		pastSheet("Resolved", res.Resolved), pastSheet("Unverified", res.Unverified), gapsSheet(res),
		noiseSheet(res), runSheet(res), listingsSheet(res), controlsSheet(),
	})
}
