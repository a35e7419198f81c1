package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/report/archive"
)

type indexOptions struct {
	trustOptions
	from, to, out, linkBase string
}

func newIndexCommand(term *terminal) *cobra.Command {
	var opts indexOptions
	cmd := &cobra.Command{
		Use:     "index ARCHIVE",
		Short:   "Write one HTML page for a period of an archive",
		Long:    "Write one HTML page with a period's runs, their trend, and each finding from first seen to resolved.",
		Example: "  driftaudit index evidence --from 2030-01-01 --to 2030-03-31 --out evidence/index.html",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runIndex(cmd.Context(), opts, term, args[0]) },
	}
	f := cmd.Flags()
	f.StringVar(&opts.from, "from", "", "first `DATE` of the period, in UTC")
	f.StringVar(&opts.to, "to", "", "last `DATE` of the period, in UTC")
	f.StringVar(&opts.out, "out", "index.html", "write to `FILE`; - is standard output")
	f.StringVar(&opts.linkBase, "link-base", "", "`URL` or path of the archive as seen from the page, for its links")
	opts.addFlags(f)
	return cmd
}

func runIndex(ctx context.Context, opts indexOptions, term *terminal, location string) error {
	from, fromErr := parseDay("--from", opts.from)
	to, toErr := parseDay("--to", opts.to)
	if err := errors.Join(fromErr, toErr, checkOutputFile(opts.out)); err != nil {
		return usage(err)
	}
	if !to.IsZero() {
		if to.Before(from) {
			return usage(errors.New("--to is before --from"))
		}
		to = to.AddDate(0, 0, 1)
	}
	opened, trust, err := opts.open(ctx, term, location)
	if err != nil {
		return err
	}
	options := archive.IndexOptions{From: from, To: to, LinkBase: cmp.Or(opts.linkBase, linkFrom(opts.out, location)), Verify: trust}
	return writeOutput(term, opts.out, 0o644, func(w io.Writer) error { return opened.WriteIndex(ctx, w, options) })
}

func parseDay(flag, text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil && text != "" {
		return day, fmt.Errorf("%s: %q is no date such as 2030-12-31", flag, text)
	}
	return day, nil
}

// linkFrom gives the way from a page to an archive in a folder, so that its links work wherever it is saved.
func linkFrom(page, location string) string {
	from, fromErr := filepath.Abs(filepath.Dir(page))
	to, toErr := filepath.Abs(location)
	way, err := filepath.Rel(from, to)
	bothOnDisk := page != "-" && !strings.Contains(location, "://")
	if !bothOnDisk || way == "." || errors.Join(fromErr, toErr, err) != nil {
		return ""
	}
	return (&url.URL{Path: filepath.ToSlash(way) + "/"}).String()
}
