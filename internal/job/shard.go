package job

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/archive"
)

// Shards is what the shards of one run share.
type Shards struct {
	Parts *archive.Parts
	RunID string
	// Wait is how long a merge waits for the parts that are missing.
	Wait time.Duration
}

// RunFirstShard stores the part of index 0, and then speaks for the whole run.
func (j *Job) RunFirstShard(ctx context.Context, options audit.Options, shards Shards) (*result.Result, error) {
	if err := j.StorePart(ctx, options, shards.Parts); err != nil {
		return nil, j.Fail(ctx, err)
	}
	return j.merge(ctx, shards, j.mergeDeadline(shards.Wait))
}

// Merge delivers one result from the parts that other jobs stored.
func (j *Job) Merge(ctx context.Context, shards Shards) (*result.Result, error) {
	return j.merge(ctx, shards, j.started.Add(shards.Wait))
}

// StorePart gathers one shard and stores it, for another job to merge.
func (j *Job) StorePart(ctx context.Context, options audit.Options, parts *archive.Parts) error {
	inputs, err := j.gather(ctx, options)
	if err != nil {
		return err
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	if err := parts.Put(ctx, options.Shard.Index, inputs.Write); err != nil {
		return during("storing the shard's part", err)
	}
	j.opts.Log.Info("stored the part", "shard", options.Shard.Index, "of", options.Shard.Count)
	return nil
}

// mergeDeadline by default gives the other shards as long as they may take, and some time to have started later.
func (j *Job) mergeDeadline(wait time.Duration) time.Time {
	const lateStart, unlimited = 5 * time.Minute, 30 * time.Minute
	switch {
	case wait > 0:
		return now().Add(wait)
	case j.opts.Timeout > 0:
		return j.started.Add(j.opts.Timeout + lateStart)
	default:
		return now().Add(unlimited)
	}
}

// merge judges the parts that are there by the deadline, and delivers one result.
func (j *Job) merge(ctx context.Context, shards Shards, deadline time.Time) (*result.Result, error) {
	if deadline.After(now()) {
		j.opts.Log.Info("waiting for the other shards", "until", deadline.Format(time.RFC3339))
	}
	found, err := shards.Parts.Wait(ctx, deadline)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("no shard of the run %q has stored its part", shards.RunID)
	}
	if err != nil {
		return nil, j.Fail(ctx, err)
	}
	// The parts are read again when the run is archived.
	reading, cancel := outliving(ctx, 3*stepLimit)
	defer cancel()
	before := j.findBaseline(ctx)
	res, judged, err := j.judgeParts(reading, before.result, found)
	if err != nil {
		return nil, j.Fail(ctx, err)
	}
	// Parts stay for a retry, and for a second merge once a missing shard has run.
	if res, err = j.deliver(ctx, res, before, judged); err == nil && len(judged) == found[0].Count {
		if err := shards.Parts.Remove(reading); err != nil {
			j.opts.Log.Warn("the shards' parts were not removed", "error", err)
		}
	}
	return res, err
}

// judgeParts treats a part that cannot be read as missing, which makes its Applications a gap.
func (j *Job) judgeParts(ctx context.Context, baseline *result.Result, parts []archive.Part) (*result.Result, []archive.File, error) {
	var judged []archive.File
	res, err := audit.JudgeAfter(baseline, func(yield func(*audit.Inputs, error) bool) {
		for _, part := range parts {
			var inputs *audit.Inputs
			if err := part.Read(ctx, into(&inputs, audit.ReadInputs)); err != nil {
				j.opts.Log.Warn("a shard's part cannot be read", "shard", part.Index, "error", err)
				continue
			}
			if judged = append(judged, part.File(ctx)); !yield(inputs, nil) {
				return
			}
		}
	})
	return res, judged, err
}

// into adapts a decoder to the archive's Read methods.
func into[T any](target *T, decode func(io.Reader) (T, error)) func(io.Reader) error {
	return func(r io.Reader) (err error) {
		*target, err = decode(r)
		return err
	}
}
