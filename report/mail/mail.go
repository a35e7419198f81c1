// Package mail sends each route its summary of an audit, once a period, with the reports attached.
package mail

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/archive"
)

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

// Send mails each route that is due, and stores a receipt for it in the archive. It tries every route, and joins the errors.
func Send(ctx context.Context, config Config, options Options) ([]Delivery, error) {
	return nil, errors.New("not built yet")
}

// Probe connects to the server and logs in. It sends no mail.
func Probe(ctx context.Context, config Config) error { return errors.New("not built yet") }
