package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/internal/textfile"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

// job is one audit, from the checks before it to the mail after it.
type job struct {
	cfg     *config
	term    *terminal
	started time.Time
	// archive is nil where none is set.
	archive *archive.Archive
	// baseline is the one from --baseline.
	baseline    *result.Result
	waivers     []result.Waiver
	waiversText []byte
}

// newJob checks all that delivery needs, so that no audit is made in vain. With an error, the job can still report a failure.
func newJob(ctx context.Context, cfg *config, term *terminal) (*job, error) {
	j := &job{cfg: cfg, term: term, started: now()}
	return j, errors.Join(
		j.openArchive(ctx), j.checkMail(), j.loadWaivers(), j.loadBaseline(),
		checkSchedule(cfg), checkPushgateway(cfg.Pushgateway.URL), about("--out", checkWritable(cfg.Out)),
	)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func (j *job) openArchive(ctx context.Context) error {
	err := j.cfg.Archive.Validate()
	if err == nil && j.cfg.Archive.Location != "" {
		j.archive, err = archive.Open(ctx, j.cfg.Archive, j.term.log)
	}
	return err
}

func (j *job) checkMail() error {
	config, dryRun := j.cfg.Mail, j.cfg.mailDryRun
	err := config.Validate(mail.Setting{Archived: j.cfg.Archive.Location != "", DryRun: dryRun})
	if err != nil || dryRun || !config.Enabled() {
		return err
	}
	return errors.Join(exists("--smtp-password-file", config.SMTP.PasswordFile), exists("mail.smtp.caFile", config.SMTP.CAFile))
}

func (j *job) loadWaivers() (err error) {
	if j.cfg.Waivers == "" {
		return nil
	}
	// It is read twice, and a pipe would be empty the second time.
	if info, err := os.Stat(j.cfg.Waivers); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--waivers: %s is no regular file", j.cfg.Waivers)
	}
	if j.waiversText, err = textfile.ReadFile(j.cfg.Waivers); err != nil {
		return about("--waivers", err)
	}
	j.waivers, err = report.LoadWaivers(j.cfg.Waivers)
	return err
}

func (j *job) loadBaseline() (err error) {
	if j.cfg.Baseline == "" {
		return nil
	}
	j.baseline, err = report.LoadBaseline(j.cfg.Baseline)
	// A job that compares with its own last report has none the first time.
	if errors.Is(err, fs.ErrNotExist) &&
		(samePath(j.cfg.Baseline, j.cfg.Out) || samePath(j.cfg.Baseline, filepath.Join(j.cfg.Out, report.JSON.FileName()))) {
		return nil
	}
	return about("--baseline", err)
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
	if address != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("--pushgateway: give an address that starts with http:// or https://")
	}
	return nil
}

// gather reads and renders until it is done, the timeout passes or a signal comes.
func (j *job) gather(ctx context.Context, options audit.Options) (*audit.Inputs, error) {
	defer context.AfterFunc(ctx, func() { j.term.log.Warn("stopping, to deliver what was audited; a second signal ends it at once") })()
	ctx, cancel := j.cfg.limited(ctx)
	defer cancel()
	defer j.term.endProgress()
	options.Progress = j.term.startProgress()
	return audit.Gather(ctx, options)
}

// run audits everything in this process, and delivers the outcome.
func (j *job) run(ctx context.Context, options audit.Options) (*result.Result, error) {
	inputs, err := j.gather(ctx, options)
	if err != nil {
		return nil, j.fail(ctx, err)
	}
	var stored []archive.File
	if j.archive != nil {
		stored = []archive.File{{Name: archive.Inputs, Write: inputs.Write}}
	}
	res, err := inputs.Judge()
	if err != nil {
		return nil, j.fail(ctx, err)
	}
	return j.deliver(ctx, res, stored)
}

// gate turns a job's outcome into the command's. Not being done outranks a tripped gate.
func (j *job) gate(res *result.Result, err error) error {
	if err != nil {
		return err
	}
	return report.Gate{FailOn: j.cfg.FailOn, FailOnGaps: j.cfg.FailOnGaps}.Check(res)
}
