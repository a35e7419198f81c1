package main

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/internal/job"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

// newJob checks all that delivery needs, so that no audit is made in vain. With an error, the job can still report a failure.
func (c *config) newJob(ctx context.Context, term *terminal) (*job.Job, error) {
	opened, archiveErr := c.openArchive(ctx, term)
	waivers, waiversText, waiversErr := c.loadWaivers()
	baseline, baselineErr := c.loadBaseline()
	j := job.New(job.Options{
		Out: c.Out, Formats: withDefaultFormats(c.Formats), Baseline: baseline, Waivers: waivers,
		Trial: c.isTrial(), Timeout: time.Duration(c.Timeout), Archive: opened,
		Record: job.Record{
			ToolVersion: toolVersion(), Image: c.image, Schedule: archive.Schedule{Cron: c.Schedule, TimeZone: c.TimeZone},
			WriteConfig: c.write, Waivers: waiversText,
		},
		Mail: c.Mail, MailDryRun: c.mailDryRun,
		Push: report.PushOptions{URL: c.Pushgateway.URL, Job: c.Pushgateway.Job, Grouping: c.Pushgateway.Grouping},
		Log:  term.log, Console: term,
	})
	return j, errors.Join(
		archiveErr, c.checkMail(), waiversErr, baselineErr,
		checkSchedule(c), checkPushgateway(c.Pushgateway.URL), about("--out", checkWritable(c.Out)),
	)
}

// isTrial is true for a run that looks at what might be, and so must leave no record and tell nobody.
func (c *config) isTrial() bool { return c.whatIf != "" || c.upgradeTo != "" }

func withDefaultFormats(extra []report.Format) []report.Format {
	formats := report.DefaultFormats()
	for _, format := range extra {
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return formats
}

// openArchive gives nil where no archive is set.
func (c *config) openArchive(ctx context.Context, term *terminal) (*archive.Archive, error) {
	if err := c.Archive.Validate(); err != nil || c.Archive.Location == "" {
		return nil, err
	}
	return archive.Open(ctx, c.Archive, term.log)
}

func (c *config) checkMail() error {
	config, dryRun := c.Mail, c.mailDryRun
	err := config.Validate(mail.Setting{Archived: c.Archive.Location != "", DryRun: dryRun})
	if err != nil || dryRun || !config.Enabled() {
		return err
	}
	return errors.Join(exists("--smtp-password-file", config.SMTP.PasswordFile), exists("mail.smtp.caFile", config.SMTP.CAFile))
}

func (c *config) loadBaseline() (*result.Result, error) {
	if c.Baseline == "" {
		return nil, nil
	}
	baseline, err := report.LoadBaseline(c.Baseline)
	// A job that compares with its own last report has none the first time.
	isOwnReport := samePath(c.Baseline, c.Out) || samePath(c.Baseline, filepath.Join(c.Out, report.JSON.FileName()))
	if isOwnReport && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return baseline, about("--baseline", err)
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func checkSchedule(cfg *config) error {
	if cfg.Schedule == "" {
		return nil
	}
	_, err := cronspec.Parse(cfg.Schedule, cfg.TimeZone)
	return about("--schedule", err)
}

func checkPushgateway(address string) error {
	parsed, err := url.Parse(address)
	hasHost := err == nil && parsed.Host != ""
	isHTTP := hasHost && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if address != "" && !isHTTP {
		return errors.New("--pushgateway: give an address that starts with http:// or https://")
	}
	return nil
}

// gate turns a job's outcome into the command's. Not being done outranks a tripped gate.
func (c *config) gate(res *result.Result, err error) error {
	if err != nil {
		return err
	}
	return report.Gate{FailOn: c.FailOn, FailOnGaps: c.FailOnGaps}.Check(res)
}
