// Package job takes one audit from start to end: it gathers, judges and reviews, and then writes, archives and mails.
package job

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

// Options say what becomes of an audit's result. The caller has checked them, and has read the files that they come from.
type Options struct {
	// Out is the folder that the reports are written to, in each of Formats.
	Out     string
	Formats []report.Format
	// Baseline, if set, is compared with in place of the archive's last run.
	Baseline *result.Result
	Waivers  []result.Waiver
	// Trial marks a what-if run or the preview of an upgrade, which is neither archived nor mailed.
	Trial bool
	// Timeout is how long the gathering may take, or zero for no limit.
	Timeout time.Duration

	// Archive is nil where none is set.
	Archive *archive.Archive
	// Record is what the archive keeps about the job itself.
	Record Record

	Mail mail.Config
	// MailDryRun writes the mails to Out and sends none.
	MailDryRun bool
	// Push has no URL where there is no Pushgateway.
	Push report.PushOptions

	Log     *slog.Logger
	Console Console
}

// Record describes the job in each run that it archives.
type Record struct {
	ToolVersion, Image string
	Schedule           archive.Schedule
	// WriteConfig writes the effective config.
	WriteConfig func(io.Writer) error
	// Waivers is the text that the waivers were read from, or nil.
	Waivers []byte
}

// Console shows a job to the person who started it.
type Console interface {
	StartProgress() func(stage string, done, total int)
	EndProgress()
	// Summarize tells the outcome, and where the reports are.
	Summarize(res *result.Result, files []string) error
}

// Job is one audit. Its clock starts when it is made.
type Job struct {
	opts    Options
	started time.Time
}

// New starts a job.
func New(opts Options) *Job { return &Job{opts: opts, started: now()} }

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Run audits everything in this process, and delivers the outcome.
func (j *Job) Run(ctx context.Context, options audit.Options) (*result.Result, error) {
	inputs, err := j.gather(ctx, options)
	if err != nil {
		return nil, j.Fail(ctx, err)
	}
	var stored []archive.File
	if j.opts.Archive != nil {
		stored = []archive.File{{Name: archive.Inputs, Write: inputs.Write}}
	}
	before := j.findBaseline(ctx)
	res, err := audit.JudgeAfter(before.result, func(yield func(*audit.Inputs, error) bool) { yield(inputs, nil) })
	if err != nil {
		return nil, j.Fail(ctx, err)
	}
	return j.deliver(ctx, res, before, stored)
}

// gather reads and renders until it is done, the timeout passes or a signal comes.
func (j *Job) gather(ctx context.Context, options audit.Options) (*audit.Inputs, error) {
	defer context.AfterFunc(ctx, func() { j.opts.Log.Warn("stopping, to deliver what was audited; a second signal ends it at once") })()
	ctx, cancel := WithTimeout(ctx, j.opts.Timeout)
	defer cancel()
	defer j.opts.Console.EndProgress()
	options.Progress = j.opts.Console.StartProgress()
	return audit.Gather(ctx, options)
}

// WithTimeout ends ctx after timeout, with a cause that says so. Zero is no limit.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the timeout of %s passed", timeout))
}

// during names the step that err, if there is one, comes from.
func during(step string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", step, err)
}
