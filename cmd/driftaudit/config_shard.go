package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/internal/job"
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
	areNumbers := indexErr == nil && countErr == nil
	if !areNumbers || index < 0 || index >= count {
		return audit.Shard{}, fmt.Errorf("%q is no shard: use I/N, where I counts from 0 and is less than N", text)
	}
	if s.Count != 0 && s.Count != count {
		return audit.Shard{}, fmt.Errorf("--shard says %d shards, and --shard-count says %d", count, s.Count)
	}
	return audit.Shard{Index: index, Count: count}, nil
}

func (c *config) openShards(ctx context.Context, count int) (job.Shards, error) {
	location := cmp.Or(c.Shards.Parts, c.Archive.Location)
	switch {
	case location == "":
		return job.Shards{}, errors.New("shards need storage that they share: set --archive or --parts")
	case c.Shards.runID == "":
		return job.Shards{}, errors.New("shards need a --run-id that they share, such as the Job's UID")
	}
	parts, err := archive.OpenParts(ctx, archive.PartsOptions{Location: location, RunID: c.Shards.runID, Count: count})
	return job.Shards{Parts: parts, RunID: c.Shards.runID, Wait: time.Duration(c.Shards.Wait)}, err
}
