package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/archive"
)

const indexVariable = "JOB_COMPLETION_INDEX"

// own gives this process's shard. The zero value is a run with none.
func (s shardConfig) own() (audit.Shard, error) {
	text := s.shard
	switch {
	case text == "" && (s.Count == 0 || s.Count == 1):
		return audit.Shard{}, nil
	case text == "" && os.Getenv(indexVariable) == "":
		return audit.Shard{}, fmt.Errorf("--shard-count: %s is not set: outside an Indexed Job, use --shard I/N", indexVariable)
	case text == "":
		text = fmt.Sprintf("%s/%d", os.Getenv(indexVariable), s.Count)
	}
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return audit.Shard{}, fmt.Errorf("%q is no shard: use I/N, where I counts from 0 and is less than N", text)
	}
	if s.Count != 0 && s.Count != count {
		return audit.Shard{}, fmt.Errorf("--shard says %d shards, and --shard-count says %d", count, s.Count)
	}
	return audit.Shard{Index: index, Count: count}, nil
}

func (j *job) openParts(ctx context.Context, count int) (*archive.Parts, error) {
	location := cmp.Or(j.cfg.Shards.Parts, j.cfg.Archive.Location)
	switch {
	case location == "":
		return nil, errors.New("shards need storage that they share: set --archive or --parts")
	case j.cfg.Shards.runID == "":
		return nil, errors.New("shards need a --run-id that they share, such as the Job's UID")
	}
	return archive.OpenParts(ctx, archive.PartsOptions{Location: location, RunID: j.cfg.Shards.runID, Count: count})
}

// runShard stores one shard's part. Index 0 then speaks for the whole run.
func (j *job) runShard(ctx context.Context, options audit.Options, parts *archive.Parts) error {
	err := j.storePart(ctx, options, parts)
	switch {
	case options.Shard.Index != 0 || j.cfg.Shards.noMerge:
		return err
	case err != nil:
		return j.fail(ctx, err)
	default:
		return j.gate(j.merge(ctx, parts, j.mergeDeadline()))
	}
}

func (j *job) storePart(ctx context.Context, options audit.Options, parts *archive.Parts) error {
	inputs, err := j.gather(ctx, options)
	if err != nil {
		return err
	}
	ctx, cancel := outliving(ctx, stepLimit)
	defer cancel()
	if err := parts.Put(ctx, options.Shard.Index, inputs.Write); err != nil {
		return about("storing the shard's part", err)
	}
	j.term.log.Info("stored the part", "shard", options.Shard.Index, "of", options.Shard.Count)
	return nil
}

// mergeDeadline by default gives the other shards as long as they may take, and some time to have started later.
func (j *job) mergeDeadline() time.Time {
	const lateStart, unlimited = 5 * time.Minute, 30 * time.Minute
	switch {
	case j.cfg.Shards.Wait > 0:
		return now().Add(time.Duration(j.cfg.Shards.Wait))
	case j.cfg.Timeout > 0:
		return j.started.Add(time.Duration(j.cfg.Timeout) + lateStart)
	default:
		return now().Add(unlimited)
	}
}

// merge judges the parts that are there by the deadline, and delivers one result.
func (j *job) merge(ctx context.Context, parts *archive.Parts, deadline time.Time) (*result.Result, error) {
	if deadline.After(now()) {
		j.term.log.Info("waiting for the other shards", "until", deadline.Format(time.RFC3339))
	}
	found, err := parts.Wait(ctx, deadline)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("no shard of the run %q has stored its part", j.cfg.Shards.runID)
	}
	if err != nil {
		return nil, j.fail(ctx, err)
	}
	// The parts are read again when the run is archived.
	reading, cancel := outliving(ctx, 3*stepLimit)
	defer cancel()
	res, judged, err := j.judgeParts(reading, found)
	if err != nil {
		return nil, j.fail(ctx, err)
	}
	// Parts stay for a retry, and for a second merge once a missing shard has run.
	if res, err = j.deliver(ctx, res, judged); err == nil && len(judged) == found[0].Count {
		if err := parts.Remove(reading); err != nil {
			j.term.log.Warn("the shards' parts were not removed", "error", err)
		}
	}
	return res, err
}

// judgeParts treats a part that cannot be read as missing, which makes its Applications a gap.
func (j *job) judgeParts(ctx context.Context, parts []archive.Part) (*result.Result, []archive.File, error) {
	var judged []archive.File
	res, err := audit.Judge(func(yield func(*audit.Inputs, error) bool) {
		for _, part := range parts {
			var inputs *audit.Inputs
			if err := part.Read(ctx, into(&inputs, audit.ReadInputs)); err != nil {
				j.term.log.Warn("a shard's part cannot be read", "shard", part.Index, "error", err)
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
