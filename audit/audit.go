// Package audit compares what Argo CD's Applications have in Git with what their clusters run, and explains each
// difference. Gather does all the reading; Judge is a pure function of what was gathered.
package audit

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/driftaudit/driftaudit/audit/result"
)

var errPending = errors.New("not built yet")

// ErrBadOptions marks an error that is the caller's to fix: a policy, a version or a shard that makes no sense.
var ErrBadOptions = errors.New("bad options")

// Inputs is all that one run, or one shard of it, gathered. It is masked, and enough to judge again with no network.
type Inputs struct{}

// Run gathers and judges.
func Run(context.Context, Options) (*result.Result, error) { return nil, errPending }

// Gather reads the clusters and renders the Applications. If ctx ends after the Applications were read, it gives what
// it has, marked incomplete with context.Cause.
func Gather(context.Context, Options) (*Inputs, error) { return nil, errPending }

// Judge explains the differences in one run's inputs, or in those of its shards. It holds one Inputs at a time.
// The Applications of a shard that is missing are failed.
func Judge(inputs iter.Seq2[*Inputs, error]) (*result.Result, error) { return nil, errPending }

// Judge judges these inputs alone.
func (in *Inputs) Judge() (*result.Result, error) { return nil, errPending }

// Write stores the inputs as gzipped JSON Lines.
func (in *Inputs) Write(io.Writer) error { return errPending }

// ReadInputs reads what Write stored, in this or any earlier release.
func ReadInputs(io.Reader) (*Inputs, error) { return nil, errPending }

// Render gives the objects that Argo CD compares for one Application: namespace and tracking set, hooks left out,
// secret values masked.
func Render(_ context.Context, _ Options, id result.ApplicationID) ([]json.RawMessage, error) {
	return nil, errPending
}

// Snapshot saves the installation and its clusters, masked, as JSON for Access.Snapshots.
func Snapshot(context.Context, Options, io.Writer) error { return errPending }

// Check documents one check.
type Check struct {
	ID       string
	Category result.Category
	// Title is a few words; the others are short paragraphs.
	Title, Meaning, Evidence, Remedy string
}

// Checks lists every check.
func Checks() []Check { return nil }

// Validate says what is wrong with the policy.
func (p Policy) Validate() error { return nil }
