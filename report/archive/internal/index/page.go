// Package index lays out an archive's runs in one period as a page.
package index

import (
	"cmp"
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
	"github.com/driftaudit/driftaudit/templates"
)

// Page is the index of one period. Set its fields, Add or Skip each run in order, then Write it.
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
	Number int
	// Time is that of the audited state, and Started the job's. A run that failed has the job's in both.
	Time, Started       time.Time
	Digest, ToolVersion string
	// Totals is nil for a run that failed.
	Totals              *result.Totals
	Failure, Incomplete string
	// Retired marks a run whose files retention removed, and Suspect one that did not verify.
	Retired, Suspect bool
	Links            []Link
	// Mailed has a line for each receipt.
	Mailed []string
	// Sum leads from the open findings of the run before to this one's.
	Sum string
}

// Link leads to one of a run's files.
type Link struct{ Name, URL string }

// Label is the short form of the file's name.
func (l Link) Label() string {
	return strings.TrimSuffix(strings.TrimPrefix(l.Name, "report."), ".json")
}

// Count is a figure of a run, and the place in its report that lists what it counts.
type Count struct {
	N   int
	URL string
}

// Counts gives the run's open findings by severity, and then its figures in the order of the table.
func (r Run) Counts() []Count {
	var counts []Count
	for _, severity := range present.Alarms() {
		counts = append(counts, Count{r.Totals.Open.Of(severity), r.reportURL(present.ListURL(present.AboutOpen, severity))})
	}
	figures := present.FiguresOf(*r.Totals)
	about := func(n int, topic present.Topic) Count { return Count{n, r.reportURL(present.ListURL(topic))} }
	return append(counts,
		about(figures.Open, present.AboutOpen), about(figures.New, present.AboutNew), about(figures.Resolved, present.AboutResolved),
		about(figures.Waived, present.AboutWaived), about(figures.Unverified, present.AboutUnverified))
}

// reportURL gives nothing for a run whose report is gone.
func (r Run) reportURL(queryAndFragment string) string {
	for _, link := range r.Links {
		if strings.HasSuffix(link.Name, ".html") {
			return link.URL + queryAndFragment
		}
	}
	return ""
}

// Add takes the next run, and its result if that could be read. It keeps little of the result.
func (p *Page) Add(run Run, res *result.Result) {
	p.history.noteRun(run, true)
	if res != nil {
		run.Sum = present.Sum(res)
		p.history.add(run, res)
	}
	p.Runs = append(p.Runs, run)
}

// Skip takes a run from outside the period, in which a finding may have been first seen.
func (p *Page) Skip(run Run) { p.history.noteRun(run, false) }

// Period names the days that the page covers: those asked for, or else those of the audited states.
func (p *Page) Period() string {
	from, to := p.From, p.Made
	if len(p.Runs) > 0 {
		byTime := func(a, b Run) int { return a.Time.Compare(b.Time) }
		from, to = cmp.Or(from, slices.MinFunc(p.Runs, byTime).Time), slices.MaxFunc(p.Runs, byTime).Time
	}
	if !p.To.IsZero() {
		to = p.To.Add(-time.Nanosecond)
	}
	switch {
	case from.IsZero():
		return "up to " + present.Date(to)
	case present.Date(from) == present.Date(to):
		return present.Date(to)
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
		"style":    func() template.CSS { return template.CSS(base) + template.CSS(own) }, //nolint:gosec // Embedded at build time.
		"date":     present.Date,
		"moment":   present.Moment,
		"count":    present.Count,
		"number":   present.Number,
		"cameBack": present.CameBack,
		"line":     present.Line,
		"alarms":   present.Alarms, "controls": present.Controls, "limits": present.Limits,
		"controlsNote": func() string { return present.ControlsNote },
	}).ParseFS(templates.Index, "index.html")
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}
