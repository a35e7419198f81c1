package main

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/cronspec"
)

func newScheduleCommand(term *terminal) *cobra.Command {
	return configured(&cobra.Command{
		Use:   "schedule",
		Short: "Run the audit on a cron expression, where there is no CronJob",
		Long: `Do what "run" does each time that --schedule fires, and serve /healthz and /metrics.
Runs never overlap. On SIGTERM a run in progress delivers what it has, marked incomplete, and the command exits 0.`,
		Example: `  driftaudit schedule --schedule "0 5 * * *" --time-zone Europe/Berlin --config driftaudit.yaml`,
		Args:    cobra.NoArgs,
	}, term, func(ctx context.Context, cfg *config, _ []string) error { return runSchedule(ctx, cfg, term) },
		(*config).scheduleFlags, (*config).auditFlags)
}

func (c *config) scheduleFlags(f *pflag.FlagSet) {
	f.StringVar(&c.Listen, "listen", c.Listen, "serve /healthz and /metrics at `ADDRESS`, or off")
	f.BoolVar(&c.runOnStart, "run-on-start", c.runOnStart, "also run once at the start")
}

// scheduler runs one job at a time.
type scheduler struct {
	cfg      *config
	term     *terminal
	schedule *cronspec.Schedule
	status   *scheduleStatus
}

func runSchedule(ctx context.Context, cfg *config, term *terminal) error {
	s, err := newScheduler(ctx, cfg, term)
	if err != nil {
		return usage(err)
	}
	if cfg.Listen != "off" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.Listen)
		if err != nil {
			return usage(about("--listen", err))
		}
		server := &http.Server{Handler: s.status.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
		defer server.Close() //nolint:errcheck // The process is ending.
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				term.log.Error("/healthz and /metrics are no longer served", "error", err)
			}
		}()
		term.log.Info("serving /healthz and /metrics", "address", listener.Addr().String())
	}
	return s.loop(ctx)
}

func newScheduler(ctx context.Context, cfg *config, term *terminal) (*scheduler, error) {
	switch {
	case cfg.Schedule == "":
		return nil, errors.New(`--schedule is missing: give a cron expression, such as "0 5 * * *"`)
	case slices.Contains(cfg.Snapshots, "-"):
		return nil, errors.New("--snapshot: standard input can be read only once, so a schedule needs a file")
	case slices.Contains(slices.Concat(slices.AppendSeq([][]string{cfg.AuditLog.Paths}, maps.Values(cfg.AuditLog.Clusters))...), "-"):
		return nil, errors.New("--audit-log: standard input can be read only once, so a schedule needs a file")
	case cfg.Baseline == "" && cfg.Archive.Location == "":
		cfg.Baseline = cfg.Out
	}
	_, optionsErr := cfg.auditOptions(term)
	_, jobErr := cfg.newJob(ctx, term)
	if err := errors.Join(optionsErr, jobErr); err != nil {
		return nil, err
	}
	schedule, err := cronspec.Parse(cfg.Schedule, cfg.TimeZone)
	return &scheduler{cfg: cfg, term: term, schedule: schedule, status: newScheduleStatus(schedule)}, err
}

// loop runs until ctx ends, or until a run shows that the options can never work.
func (s *scheduler) loop(ctx context.Context) error {
	due := make(chan struct{})
	timer := cron.New()
	timer.Schedule(s.schedule, cron.FuncJob(func() {
		select {
		case due <- struct{}{}:
		default:
			s.term.log.Warn("skipped a run, because the last one is still going")
			s.status.skipped.Inc()
		}
	}))
	timer.Start()
	defer timer.Stop()

	for run := s.cfg.runOnStart; ; run = true {
		if run {
			if err := s.runOnce(ctx); errors.Is(err, audit.ErrBadOptions) {
				return err
			} else if err != nil {
				s.term.log.Error(err.Error())
			}
		}
		if ctx.Err() != nil {
			return nil
		}
		s.term.log.Info("waiting for the next run", "at", s.schedule.Next(time.Now()).Format(time.RFC3339))
		select {
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// runOnce reads the waivers, keys and credentials afresh, so that a change to them needs no restart.
func (s *scheduler) runOnce(ctx context.Context) error {
	options, optionsErr := s.cfg.auditOptions(s.term)
	j, err := s.cfg.newJob(ctx, s.term)
	var res *result.Result
	if err = errors.Join(optionsErr, err); err != nil {
		err = j.Fail(ctx, err)
	} else {
		res, err = j.Run(ctx, options)
	}
	return errors.Join(err, s.status.record(res, err))
}
