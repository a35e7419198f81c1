// Package index lays out an archive's runs in one period as a page.
package index

import (
	"html/template"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/templates"
)

// Page is the index of one period. Set its fields, Add its runs in order, then Write it.
type Page struct {
	Location string
	// From and To bound the period where they are set. To is not in it.
	From, To, Made time.Time
	Integrity      Integrity

	Runs    []Run
	history history
}

// Integrity is what verifying the archive showed.
type Integrity struct {
	Verdict                 string
	Signed                  bool
	Newest                  int
	Digest                  string
	Signers, Problems, Gaps []string
}

// Run is one row of the page.
type Run struct {
	Number              int
	Started             time.Time
	Digest, ToolVersion string
	// Totals is nil for a run that failed.
	Totals              *result.Totals
	Failure, Incomplete string
	// Retired marks a run whose files retention removed, and Suspect one that did not verify.
	Retired, Suspect bool
	Links            []Link
	// Mailed has a line for each receipt.
	Mailed []string
}

// Link leads to one of a run's files.
type Link struct{ Name, URL string }

// Label is the short form of the file's name.
func (l Link) Label() string {
	return strings.TrimSuffix(strings.TrimPrefix(l.Name, "report."), ".json")
}

// Add takes the next run, and its result if that could be read. It keeps little of the result.
func (p *Page) Add(run Run, res *result.Result) {
	p.Runs = append(p.Runs, run)
	if res != nil {
		p.history.add(run, res)
	}
}

// Period names the days that the page covers.
func (p *Page) Period() string {
	from, to := p.From, p.To.Add(-time.Nanosecond)
	if p.To.IsZero() {
		to = p.Made
	}
	if from.IsZero() && len(p.Runs) == 0 {
		return "up to " + present.Date(to)
	}
	if from.IsZero() {
		from = p.Runs[0].Started
	}
	return present.Date(from) + " to " + present.Date(to)
}

// Failed counts the runs that have no result.
func (p *Page) Failed() int {
	failed := 0
	for _, run := range p.Runs {
		if run.Totals == nil {
			failed++
		}
	}
	return failed
}

// Unread counts the runs that had a result which can no longer be read, so that the list of findings lacks theirs.
func (p *Page) Unread() int { return len(p.Runs) - p.Failed() - p.history.runs }

// Write writes the page as one HTML file, with no script and no request.
func (p *Page) Write(w io.Writer) error {
	base, err := fs.ReadFile(templates.Report, "report/1-base.css")
	if err != nil {
		return err
	}
	own, err := fs.ReadFile(templates.Index, "index.css")
	if err != nil {
		return err
	}
	page, err := template.New("index.html").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(base) + template.CSS(own) }, //nolint:gosec // Embedded at build time.
		"date":   present.Date,
		"moment": present.Moment,
		"count":  present.Count,
		"number": present.Number,
		"line":   present.Line,
		"alarms": present.Alarms, "controls": present.Controls, "limits": present.Limits,
		"controlsNote": func() string { return present.ControlsNote },
	}).ParseFS(templates.Index, "index.html")
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}
