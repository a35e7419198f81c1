package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/report/archive/internal/index"
)

// IndexOptions says what an index page covers.
type IndexOptions struct {
	// From and To pick the runs whose audited state is from From or later, and from before To. Zero is no bound.
	// A run that failed goes by the time at which it started.
	From, To time.Time
	// LinkBase is put before each link to a run's files. Leave it empty for a page saved at the top of the archive.
	LinkBase string
	// Verify says how the archive is verified for the page's statement about it.
	Verify VerifyOptions
}

// overlaps reports whether the period has any time from first to last.
func (o IndexOptions) overlaps(first, last time.Time) bool {
	return !last.Before(o.From) && (o.To.IsZero() || first.Before(o.To))
}

// WriteIndex writes one HTML page for a period: its runs, their trend, and each finding from first seen to resolved.
// It verifies the whole archive first. What that finds is on the page, and is no error.
func (a *Archive) WriteIndex(ctx context.Context, w io.Writer, options IndexOptions) error {
	if !options.To.IsZero() && !options.From.Before(options.To) {
		return errors.New("the period ends before it begins")
	}
	v, err := a.verify(ctx, options.Verify)
	if err != nil {
		return err
	}
	page := &index.Page{Location: a.Location(), From: options.From, To: options.To, Made: v.options.Now, Integrity: v.integrity(options)}
	for _, run := range v.runs {
		row := v.indexRow(run, options.LinkBase)
		if !options.overlaps(row.Time, row.Time) {
			page.Skip(row)
			continue
		}
		if row.Retired {
			page.Add(row, nil)
			continue
		}
		found, err := a.IntactResult(ctx, run)
		if err != nil {
			return err
		}
		page.Add(row, found)
	}
	return page.Write(w)
}

func (v *verifier) integrity(options IndexOptions) index.Integrity {
	integrity := index.Integrity{Verdict: v.found.verdict(), Signed: v.found.SignaturesChecked, Newest: v.found.Newest, Digest: v.found.Digest}
	for _, signer := range v.found.Signers {
		integrity.Signers = append(integrity.Signers, signer.String())
	}
	for _, problem := range v.found.Problems {
		integrity.Problems = append(integrity.Problems, problem.String())
	}
	for _, gap := range v.found.Gaps {
		if options.overlaps(gap.From, gap.To.Add(-time.Second)) {
			integrity.Gaps = append(integrity.Gaps, gap.String())
		}
	}
	return integrity
}

func (v *verifier) indexRow(run *Run, linkBase string) index.Run {
	m := run.Manifest
	row := index.Run{
		Number: m.Number, Time: m.Started, Started: m.Started, Digest: run.Digest, ToolVersion: m.ToolVersion,
		Failure: m.Failure, Retired: v.retired[m.Number],
		Suspect: slices.ContainsFunc(v.found.Problems, func(p Problem) bool { return p.Run == m.Number }),
	}
	if m.Audit != nil {
		row.Time, row.Totals, row.Incomplete = m.Audit.Time, &m.Audit.Totals, m.Audit.Incomplete
	}
	if linkBase != "" {
		linkBase = strings.TrimSuffix(linkBase, "/") + "/"
	}
	for _, name := range []string{ReportHTML, ReportXLSX, ReportJSON, manifestName} {
		if _, listed := m.Files[name]; !row.Retired && (listed || name == manifestName) {
			row.Links = append(row.Links, index.Link{Name: name, URL: linkBase + run.key(name)})
		}
	}
	for _, receipt := range v.receipts {
		if receipt.Run == m.Number {
			row.Mailed = append(row.Mailed, fmt.Sprintf("%s: %s", receipt.Route, strings.Join(receipt.Accepted, ", ")))
		}
	}
	return row
}
