package mail

import (
	"cmp"
	"context"
	"time"

	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/report/archive"
)

func (j *job) topic() archive.Topic {
	switch {
	case j.Failure != nil:
		return archive.AuditFailure
	case j.Result.Run.Incomplete != "":
		return archive.AuditIncomplete
	default:
		return archive.AuditReport
	}
}

// standing gives the receipt of a route's last report, if any, and says whether a mail is due.
func (j *job) standing(ctx context.Context, route Route) (last *archive.Receipt, due bool, err error) {
	if j.Archive == nil {
		return nil, true, nil
	}
	if last, err = j.Archive.LastReceipt(ctx, route.Name, archive.AuditReport); err == nil {
		due, err = j.isDue(ctx, route, last)
	}
	if err != nil && j.Failure != nil {
		// The archive may be the very thing that failed. A notice too many is better than silence.
		j.Log.Warn("cannot tell whether this failure was mailed already", "route", route.Name, "error", err)
		due, err = true, nil
	}
	return last, due, err
}

func (j *job) isDue(ctx context.Context, route Route, last *archive.Receipt) (bool, error) {
	start, scheduled := j.periodStart()
	reportDue := last == nil || !scheduled || last.Sent.Before(start)
	if last != nil && j.Run != nil && last.Run >= j.Run.Manifest.Number {
		reportDue = false
	}
	topic := j.topic()
	// Those who get everything hear of a failure at once. A team hears of it when it costs the team its mail.
	urgent := topic == archive.AuditFailure && (route.Name == everyone || len(j.config.To) == 0)
	if topic == archive.AuditReport || !reportDue && !urgent {
		return reportDue, nil
	}
	notice, err := j.Archive.LastReceipt(ctx, route.Name, topic)
	if err != nil || notice == nil || notice.Sent.Before(start) {
		return true, err
	}
	if !urgent {
		return false, nil
	}
	return j.succeededSince(ctx, notice)
}

// periodStart gives the time at which the present period began. With no schedule at all each report is due, and the
// period, which then bounds only the notices, is the day.
func (j *job) periodStart() (start time.Time, scheduled bool) {
	var audits archive.Schedule
	if j.Run != nil {
		audits = j.Run.Manifest.Schedule
	}
	expression, zone := audits.Cron, audits.TimeZone
	if j.config.Schedule != "" {
		expression, zone = j.config.Schedule, cmp.Or(j.config.TimeZone, zone)
	}
	schedule, err := cronspec.Parse(expression, zone)
	if err != nil {
		return j.Now.Truncate(24 * time.Hour), false
	}
	return schedule.Previous(j.Now), true
}

// succeededSince reports whether an audit has succeeded since a notice of failure, which makes this failure a new one.
func (j *job) succeededSince(ctx context.Context, notice *archive.Receipt) (bool, error) {
	for run, err := range j.Archive.Runs(ctx) {
		if err != nil {
			return false, err
		}
		if run.Manifest.Number <= notice.Run || notice.Run == 0 && !run.Manifest.Finished.After(notice.Sent) {
			break
		}
		if run.Manifest.Audit != nil {
			return true, nil
		}
	}
	return false, nil
}
