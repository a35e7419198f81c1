package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

// The job's own files in an archived run.
const (
	archivedConfig   = "config.yaml"
	archivedWaivers  = "waivers.yaml"
	archivedBaseline = "baseline.json"
)

// Each step has a limit of its own, so that an archive that hangs leaves time to mail about it.
const (
	stepLimit = 10 * time.Minute
	pushLimit = 30 * time.Second
)

// outliving gives a context for one step of delivery, which goes on after a timeout or a signal.
func outliving(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// deliver reviews a result, then writes, archives and mails it. A step that fails holds back no other that can do without it.
func (j *job) deliver(ctx context.Context, judged *result.Result, inputs []archive.File) (*result.Result, error) {
	judged.Run.Started, judged.Run.Finished = j.started, now()
	if judged.Run.Incomplete != "" {
		j.term.log.Warn("the audit is incomplete", "reason", judged.Run.Incomplete)
	}
	baselineRun, baseline, archiveErr := j.findBaseline(ctx)
	res, err := report.Review(judged, report.ReviewOptions{Baseline: baseline, Waivers: j.waivers})
	if err != nil {
		return nil, j.fail(ctx, err)
	}
	if counts := res.Totals.Applications; counts.Excluded == counts.Discovered {
		j.term.log.Warn("the selection matches no Application, so none was audited")
	}
	files, err := report.Write(j.cfg.Out, res, withDefaultFormats(j.cfg.Formats))
	err = about("writing the reports", err)
	switch {
	case j.cfg.whatIf != "":
		// A trial is neither evidence nor news.
		err = errors.Join(err, archiveErr)
	case archiveErr != nil:
		// Archived without its baseline, the run would start every finding's age afresh.
		err = errors.Join(err, j.fail(ctx, archiveErr))
	default:
		err = errors.Join(err, j.publish(ctx, archive.Entry{Result: res, Baseline: baselineRun, Files: append(j.reportFiles(res), inputs...)}))
	}
	return res, errors.Join(err, j.term.summarize(res, files))
}

// fail puts an audit that gave no result on record, and gives its error.
func (j *job) fail(ctx context.Context, failure error) error {
	if errors.Is(failure, audit.ErrBadOptions) || j.cfg.whatIf != "" {
		return failure
	}
	return errors.Join(failure, j.publish(ctx, archive.Entry{Failure: failure}))
}

// publish archives first, and then tells.
func (j *job) publish(ctx context.Context, entry archive.Entry) error {
	run, archiveErr := j.store(ctx, entry)
	told := mail.Options{Result: entry.Result, Run: run}
	if failure := errors.Join(entry.Failure, archiveErr); failure != nil {
		told.Result, told.Failure = nil, failure
	}
	mailErr := j.mail(ctx, told)
	if told.Failure != nil || mailErr != nil {
		j.push(ctx, nil)
		return errors.Join(archiveErr, mailErr)
	}
	j.push(ctx, entry.Result)
	j.prune(ctx)
	return nil
}

func withDefaultFormats(extra []report.Format) []report.Format {
	formats := report.DefaultFormats()
	for _, format := range extra {
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return formats
}

func (j *job) findBaseline(ctx context.Context) (*archive.Run, *result.Result, error) {
	if j.baseline != nil || j.archive == nil {
		return nil, j.baseline, nil
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	run, res, err := j.archive.Baseline(ctx)
	return run, res, about("reading the archive's last run", err)
}

// reportFiles encodes the reports afresh: those in --out may have been replaced by another run, or not written.
func (j *job) reportFiles(res *result.Result) []archive.File {
	encoded := func(name string, res *result.Result, format report.Format) archive.File {
		return archive.File{Name: name, Write: func(w io.Writer) error { return report.Encode(w, res, format) }}
	}
	files := []archive.File{
		encoded(archive.ReportJSON, res, report.JSON), encoded(archive.ReportHTML, res, report.HTML), encoded(archive.ReportXLSX, res, report.XLSX),
	}
	if j.baseline != nil {
		files = append(files, encoded(archivedBaseline, j.baseline, report.JSON))
	}
	return files
}

func (j *job) store(ctx context.Context, entry archive.Entry) (*archive.Run, error) {
	if j.archive == nil {
		return nil, nil
	}
	entry.Started, entry.ToolVersion, entry.Image = j.started, toolVersion(), j.cfg.image
	entry.Schedule = archive.Schedule{Cron: j.cfg.Schedule, TimeZone: j.cfg.TimeZone}
	entry.Files = append(entry.Files, archive.File{Name: archivedConfig, Write: j.cfg.write})
	if j.waiversText != nil {
		entry.Files = append(entry.Files, archive.File{Name: archivedWaivers, Write: func(w io.Writer) error {
			_, err := w.Write(j.waiversText)
			return err
		}})
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	run, err := j.archive.Add(ctx, entry)
	if err != nil {
		return nil, about("archiving the run", err)
	}
	j.term.log.Info("archived", "run", run.Manifest.Number, "location", run.Location(), "digest", run.Digest)
	return run, nil
}

func (j *job) mail(ctx context.Context, options mail.Options) error {
	if !j.cfg.Mail.Enabled() && !j.cfg.mailDryRun {
		return nil
	}
	options.Archive, options.ReportDir, options.Log = j.archive, j.cfg.Out, j.term.log
	if j.cfg.mailDryRun {
		options.DryRunDir = j.cfg.Out
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	_, err := mail.Send(ctx, j.cfg.Mail, options)
	return about("sending the mail", err)
}

// push takes nil for a job that failed. Its own failure is a warning: running the job again would not mend it.
func (j *job) push(ctx context.Context, res *result.Result) {
	gateway := j.cfg.Pushgateway
	if gateway.URL == "" {
		return
	}
	ctx, cancel := outliving(ctx, pushLimit)
	defer cancel()
	if err := report.PushMetrics(ctx, res, report.PushOptions{URL: gateway.URL, Job: gateway.Job, Grouping: gateway.Grouping}); err != nil {
		j.term.log.Warn("the metrics were not pushed", "error", err)
	}
}

// prune can wait for the next run, so a signal stops it and its failure is a warning.
func (j *job) prune(ctx context.Context) {
	if j.archive == nil || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	removed, err := j.archive.Prune(ctx, now())
	if err != nil {
		j.term.log.Warn("old runs were not removed", "error", err)
	} else if len(removed) > 0 {
		j.term.log.Info("removed old runs", "runs", removed)
	}
}
