package job

import (
	"context"
	"errors"
	"io"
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
	noteLimit = time.Minute
	pushLimit = 30 * time.Second
)

// outliving gives a context for one step of delivery, which goes on after a timeout or a signal.
func outliving(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// deliver reviews a result, then writes, archives and mails it. A step that fails holds back no other that can do without it.
func (j *Job) deliver(ctx context.Context, judged *result.Result, before baseline, inputs []archive.File) (*result.Result, error) {
	judged.Run.Started, judged.Run.Finished = j.started, now()
	if judged.Run.Incomplete != "" {
		j.opts.Log.Warn("the audit is incomplete", "reason", judged.Run.Incomplete)
	}
	res, err := report.Review(judged, report.ReviewOptions{Baseline: before.result, Waivers: j.opts.Waivers})
	if err != nil {
		return nil, j.Fail(ctx, err)
	}
	if counts := res.Totals.Applications; counts.Excluded == counts.Discovered {
		j.opts.Log.Warn("the selection matches no Application, so none was audited")
	}
	files, err := report.Write(j.opts.Out, res, j.opts.Formats)
	err = during("writing the reports", err)
	switch {
	case j.opts.Trial:
		// A trial is neither evidence nor news.
		err = errors.Join(err, before.err)
	case before.err != nil:
		// Archived without its baseline, the run would start every finding's age afresh.
		err = errors.Join(err, j.Fail(ctx, before.err))
	default:
		err = errors.Join(err, j.publish(ctx, archive.Entry{Result: res, Baseline: before.run, Files: append(j.reportFiles(res), inputs...)}))
	}
	return res, errors.Join(err, j.opts.Console.Summarize(res, files))
}

// Fail puts an audit that gave no result on record, and gives its error.
func (j *Job) Fail(ctx context.Context, failure error) error {
	if errors.Is(failure, audit.ErrBadOptions) || j.opts.Trial {
		return failure
	}
	return errors.Join(failure, j.publish(ctx, archive.Entry{Failure: failure}))
}

// publish archives first, and then tells.
func (j *Job) publish(ctx context.Context, entry archive.Entry) error {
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

// baseline is what a run is compared with. It has a run only where it is from the archive, and err where that could not be read.
type baseline struct {
	result *result.Result
	run    *archive.Run
	err    error
}

func (j *Job) findBaseline(ctx context.Context) baseline {
	if j.opts.Baseline != nil || j.opts.Archive == nil {
		return baseline{result: j.opts.Baseline}
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	run, res, err := j.opts.Archive.Baseline(ctx)
	return baseline{res, run, during("reading the archive's last run", err)}
}

// reportFiles encodes the reports afresh: those in --out may have been replaced by another run, or not written.
func (j *Job) reportFiles(res *result.Result) []archive.File {
	encoded := func(name string, res *result.Result, format report.Format) archive.File {
		return archive.File{Name: name, Write: func(w io.Writer) error { return report.Encode(w, res, format) }}
	}
	files := []archive.File{
		encoded(archive.ReportJSON, res, report.JSON), encoded(archive.ReportHTML, res, report.HTML), encoded(archive.ReportXLSX, res, report.XLSX),
	}
	if j.opts.Baseline != nil {
		files = append(files, encoded(archivedBaseline, j.opts.Baseline, report.JSON))
	}
	return files
}

func (j *Job) store(ctx context.Context, entry archive.Entry) (*archive.Run, error) {
	if j.opts.Archive == nil {
		return nil, nil
	}
	record := j.opts.Record
	entry.Started, entry.ToolVersion, entry.Image, entry.Schedule = j.started, record.ToolVersion, record.Image, record.Schedule
	entry.Files = append(entry.Files, archive.File{Name: archivedConfig, Write: record.WriteConfig})
	if record.Waivers != nil {
		entry.Files = append(entry.Files, archive.File{Name: archivedWaivers, Write: func(w io.Writer) error {
			_, err := w.Write(record.Waivers)
			return err
		}})
	}
	j.archiveNotes(ctx)
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	run, err := j.opts.Archive.Add(ctx, entry)
	if err = during("archiving the run", err); err != nil {
		return j.recordUnarchived(ctx, entry, err), err
	}
	j.opts.Log.Info("archived", "run", run.Manifest.Number, "location", run.Location(), "digest", run.Digest)
	return run, nil
}

func (j *Job) mail(ctx context.Context, options mail.Options) error {
	if !j.opts.Mail.Enabled() && !j.opts.MailDryRun {
		return nil
	}
	options.Archive, options.ReportDir, options.Log = j.opts.Archive, j.opts.Out, j.opts.Log
	if j.opts.MailDryRun {
		options.DryRunDir = j.opts.Out
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	_, err := mail.Send(ctx, j.opts.Mail, options)
	return during("sending the mail", err)
}

// push takes nil for a job that failed. Its own failure is a warning: running the job again would not mend it.
func (j *Job) push(ctx context.Context, res *result.Result) {
	if j.opts.Push.URL == "" {
		return
	}
	ctx, cancel := outliving(ctx, pushLimit)
	defer cancel()
	if err := report.PushMetrics(ctx, res, j.opts.Push); err != nil {
		j.opts.Log.Warn("the metrics were not pushed", "error", err)
	}
}

// prune can wait for the next run, so a signal stops it and its failure is a warning.
func (j *Job) prune(ctx context.Context) {
	if j.opts.Archive == nil || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	removed, err := j.opts.Archive.Prune(ctx, now())
	if err != nil {
		j.opts.Log.Warn("old runs were not removed", "error", err)
	} else if len(removed) > 0 {
		j.opts.Log.Info("removed old runs", "runs", removed)
	}
}
