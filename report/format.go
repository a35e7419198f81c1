package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/atomicfile"
	"github.com/driftaudit/driftaudit/report/internal/ci"
	"github.com/driftaudit/driftaudit/report/internal/metrics"
	"github.com/driftaudit/driftaudit/report/internal/page"
	"github.com/driftaudit/driftaudit/report/internal/workbook"
)

// Format is a way to write a result.
type Format string

// The formats. The first three are written by default.
const (
	JSON     Format = "json"
	HTML     Format = "html"
	XLSX     Format = "xlsx"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
	Markdown Format = "markdown"
	// Metrics is Prometheus's text format.
	Metrics Format = "metrics"
)

type encoding struct {
	format                Format
	fileName, contentType string
	encode                func(io.Writer, *result.Result) error
}

var encodings = []encoding{
	{JSON, "report.json", "application/json", writeJSON},
	{HTML, "report.html", "text/html; charset=utf-8", page.Write},
	{XLSX, "report.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", workbook.Write},
	{SARIF, "report.sarif", "application/sarif+json", ci.WriteSARIF},
	{JUnit, "report.junit.xml", "application/xml", ci.WriteJUnit},
	{Markdown, "report.md", "text/markdown; charset=utf-8", ci.WriteMarkdown},
	{Metrics, "report.prom", "text/plain; version=0.0.4; charset=utf-8", metrics.Write},
}

// Formats lists every format.
func Formats() []Format {
	formats := make([]Format, len(encodings))
	for i, e := range encodings {
		formats[i] = e.format
	}
	return formats
}

// DefaultFormats lists those that every run writes.
func DefaultFormats() []Format { return []Format{JSON, HTML, XLSX} }

// FileName is the name that Write gives the format's file.
func (f Format) FileName() string {
	e, _ := f.encoding()
	return e.fileName
}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	e, _ := f.encoding()
	return e.contentType
}

// UnmarshalText refuses a word that is no format.
func (f *Format) UnmarshalText(text []byte) error {
	e, err := Format(text).encoding()
	if err == nil {
		*f = e.format
	}
	return err
}

func (f Format) encoding() (encoding, error) {
	names := make([]string, len(encodings))
	for i, e := range encodings {
		if e.format == f {
			return e, nil
		}
		names[i] = string(e.format)
	}
	return encoding{}, fmt.Errorf("%q is no report format: use %s", string(f), strings.Join(names, ", "))
}

// Encode writes res in one format. A result that was never reviewed is written as a first run with no waivers.
func Encode(w io.Writer, res *result.Result, format Format) error {
	e, err := format.encoding()
	if err != nil {
		return err
	}
	return e.encode(w, reviewed(res))
}

// Write puts one file for each format into dir, which it creates, and gives their paths. With no formats it writes the
// default ones. No file is replaced until all are complete, and each is replaced atomically.
func Write(dir string, res *result.Result, formats []Format) ([]string, error) {
	if len(formats) == 0 {
		formats = DefaultFormats()
	}
	var chosen []encoding
	var paths []string
	for _, format := range formats {
		e, err := format.encoding()
		if err != nil {
			return nil, err
		}
		if path := filepath.Join(dir, e.fileName); !slices.Contains(paths, path) {
			chosen, paths = append(chosen, e), append(paths, path)
		}
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o755); err != nil { //nolint:gosec // Reports are masked, and read by other users' programs.
		return nil, fmt.Errorf("create the folder for the reports: %w", err)
	}
	if err := replaceAll(paths, chosen, reviewed(res)); err != nil {
		return nil, err
	}
	return paths, nil
}

func replaceAll(paths []string, chosen []encoding, res *result.Result) error {
	staged := make([]*atomicfile.Staged, len(paths))
	defer func() {
		for _, file := range staged {
			file.Discard()
		}
	}()
	var writers errgroup.Group
	for i, path := range paths {
		writers.Go(func() (err error) {
			staged[i], err = atomicfile.Stage(path, 0o644, func(w io.Writer) error { return chosen[i].encode(w, res) })
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	for _, file := range staged {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}
