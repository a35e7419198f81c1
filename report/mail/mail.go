// Package mail sends each route its summary of an audit, once a period, with the reports attached.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/atomicfile"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail/internal/body"
)

// receiptTimeout is how long a receipt may take once its mail is out, even if the job was told to stop.
const receiptTimeout = 20 * time.Second

// Options says what to tell. It has either a Result or a Failure.
type Options struct {
	// Result is the reviewed result. Send does not change it.
	Result *result.Result
	// Failure is why there is no result, or why it could not be archived.
	Failure error
	// Archive remembers what was sent, and holds the runs since. Without it, every call sends.
	Archive *archive.Archive
	// Run is this run's entry in Archive. It may be nil only with a Failure or a dry run.
	Run *archive.Run
	// ReportDir is where the reports were written, for a mail that cannot carry them and has no archive to name.
	ReportDir string
	// DryRunDir, where set, gets ROUTE.eml for every route, due or not. Nothing is sent, and no receipt is stored.
	DryRunDir string
	// Now defaults to the clock.
	Now time.Time
	Log *slog.Logger
}

// Status is what became of one route's mail.
type Status string

// A route's mail ends as one of these.
const (
	Sent Status = "sent"
	// NotDue means that the route already has this period's mail.
	NotDue Status = "not due"
	// Written is the outcome of a dry run.
	Written Status = "written"
	Failed  Status = "failed"
)

// Delivery is the outcome for one route.
type Delivery struct {
	Route   string
	Status  Status
	Subject string
	// File is set in a dry run.
	File string
}

// job is one call of Send.
type job struct {
	Options
	config Config
	server *server
	// changes holds what happened since each run that some route last heard of.
	changes map[int]*body.Changes
}

// Send mails each route that is due, and stores a receipt for it in the archive. It tries every route, and joins the errors.
func Send(ctx context.Context, config Config, options Options) ([]Delivery, error) {
	dryRun := options.DryRunDir != ""
	if !config.Enabled() && !dryRun {
		return nil, nil
	}
	// An archive that could not be opened is a failure to tell of, not a fault in the config.
	if err := config.Validate(Setting{Archived: options.Archive != nil || options.Failure != nil, DryRun: dryRun}); err != nil {
		return nil, err
	}
	awaitsArchiving := options.Archive != nil && options.Run == nil && !dryRun
	if options.Failure == nil && (options.Result == nil || awaitsArchiving) {
		return nil, errors.New("mail: give a failure, or a result that is already in the archive")
	}
	options.Now, options.Log = cmp.Or(options.Now, time.Now()), cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	j := &job{Options: options, config: config, server: &server{config: config.SMTP, log: options.Log}, changes: map[int]*body.Changes{}}

	var deliveries []Delivery
	var problems []error
	for _, route := range config.routes() {
		delivery, err := j.serve(ctx, route)
		if err != nil {
			problems = append(problems, fmt.Errorf("mail to route %s: %w", route.Name, err))
		}
		deliveries = append(deliveries, delivery)
	}
	return deliveries, errors.Join(problems...)
}

func (j *job) serve(ctx context.Context, route Route) (Delivery, error) {
	delivery := Delivery{Route: route.Name, Status: Failed}
	last, due, done, err := j.turnToSend(ctx, route)
	defer done()
	if err != nil {
		return delivery, err
	}
	if !due && j.DryRunDir == "" {
		j.Log.Info("no mail is due: the route has had this period's", "route", route.Name)
		return Delivery{Route: route.Name, Status: NotDue}, nil
	}
	msg, err := j.compose(ctx, route, last)
	if err != nil {
		return delivery, err
	}
	delivery.Subject = msg.subject
	if j.DryRunDir != "" {
		return j.write(delivery, msg)
	}
	answer, err := j.server.deliver(ctx, msg)
	if err != nil {
		return delivery, err
	}
	delivery.Status = Sent
	j.Log.Info("mail sent", "route", route.Name, "subject", msg.subject, "recipients", len(answer.accepted))
	return delivery, errors.Join(answer.refusal, j.record(ctx, route, msg, answer))
}

func (j *job) write(delivery Delivery, msg *message) (Delivery, error) {
	file := filepath.Join(j.DryRunDir, delivery.Route+".eml")
	if err := os.MkdirAll(j.DryRunDir, 0o755); err != nil { //nolint:gosec // As readable as the reports beside it.
		return delivery, err
	}
	if err := atomicfile.Write(file, 0o644, msg.write); err != nil {
		return delivery, err
	}
	delivery.Status, delivery.File = Written, file
	j.Log.Info("mail written, not sent", "route", delivery.Route, "file", file)
	return delivery, nil
}

func (j *job) record(ctx context.Context, route Route, msg *message, answer answer) error {
	if j.Archive == nil {
		return nil
	}
	receipt := archive.Receipt{
		Route: route.Name, Topic: j.topic(), Sent: j.Now, Subject: msg.subject, MessageID: msg.id,
		Accepted: answer.accepted, Refused: answer.refused,
	}
	if j.Run != nil {
		receipt.Run, receipt.Digest = j.Run.Manifest.Number, j.Run.Digest
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), receiptTimeout)
	defer cancel()
	err := j.Archive.AddReceipt(ctx, receipt)
	if err != nil {
		// Storage that fails for a moment should not cost the readers a second mail.
		time.Sleep(firstPause)
		err = j.Archive.AddReceipt(ctx, receipt)
	}
	if err != nil {
		return fmt.Errorf("it was sent, but with no receipt the next run sends it again: %w", err)
	}
	return nil
}

// Probe connects to the server and logs in. It sends no mail.
func Probe(ctx context.Context, config Config) error {
	if err := config.SMTP.validate(); err != nil {
		return err
	}
	s := &server{config: config.SMTP}
	return s.explain(s.session(ctx, nil))
}
