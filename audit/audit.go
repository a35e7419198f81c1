// Package audit compares what Argo CD's Applications have in Git with what their clusters run, and explains each
// difference. Gather does all the reading; Judge is a pure function of what was gathered.
package audit

import (
	"context"
	"errors"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/result"
)

// ErrBadOptions marks an error that is the caller's to fix: a policy, a version or a shard that makes no sense.
var ErrBadOptions = errors.New("bad options")

type optionsError struct{ error }

func (optionsError) Is(target error) bool { return target == ErrBadOptions }

// Run gathers and judges.
func Run(ctx context.Context, options Options) (*result.Result, error) {
	inputs, err := Gather(ctx, options)
	if err != nil {
		return nil, err
	}
	return inputs.Judge()
}

// Check documents one check.
type Check struct {
	ID       string
	Category result.Category
	// Title is a few words; the others are short paragraphs.
	Title, Meaning, Evidence, Remedy string
}

// Checks lists every check. Where several fit a difference, the first has it.
func Checks() []Check {
	var checks []Check
	for _, c := range check.All() {
		checks = append(checks, Check{c.ID, c.Category, c.Title, c.Meaning, c.Evidence, c.Remedy})
	}
	return checks
}
