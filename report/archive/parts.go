package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/driftaudit/driftaudit/internal/store"
)

const (
	longestPoll = 5 * time.Second
	// abandonedPartAge is longer than any job.
	abandonedPartAge = 7 * 24 * time.Hour
)

// partName is the time to the nanosecond, so that a shard's newest part sorts last, then the shard.
var partName = regexp.MustCompile(`^\d{8}T\d{6}Z-\d{9}-shard-(\d{1,6})-of-(\d{1,6})$`)

// PartsOptions says where the shards of one run meet.
type PartsOptions struct {
	// Location is a folder or URL, as for an archive. It may be the archive's own.
	Location string
	// RunID is the same for all shards of a run, and for no other run: the Job's name or UID.
	RunID string
	// Count is the number of shards. Where it is zero, Wait takes it from the parts that it finds.
	Count int
}

// Parts is the shared storage of one sharded run.
type Parts struct {
	storage *Archive
	dir     string
	count   int
}

// Part is what one shard gathered.
type Part struct {
	Index, Count int

	store store.Store
	key   string
}

// OpenParts prepares the storage. It creates nothing.
func OpenParts(ctx context.Context, options PartsOptions) (*Parts, error) {
	if !plainName.MatchString(options.RunID) {
		return nil, fmt.Errorf("%q is no run id: use letters, digits, dots, dashes and underscores", options.RunID)
	}
	location, err := store.Parse(options.Location)
	if err != nil {
		return nil, fmt.Errorf("storage for the shards' parts: %w", err)
	}
	storage, err := openAt(ctx, location)
	if err != nil {
		return nil, err
	}
	return &Parts{storage: storage, dir: partsDir + "/" + options.RunID, count: options.Count}, nil
}

// Put stores one shard's part, whole or not at all. Of a shard that was retried, the newest part counts.
func (p *Parts) Put(ctx context.Context, index int, write func(io.Writer) error) error {
	if index < 0 || index >= p.count {
		return fmt.Errorf("there is no shard %d among %d: they count from 0", index, p.count)
	}
	now := time.Now()
	key := fmt.Sprintf("%s/%s-%09d-shard-%d-of-%d", p.dir, stamp(now), now.Nanosecond(), index, p.count)
	if _, err := p.storage.createFile(ctx, key, write); err != nil {
		return fmt.Errorf("storing the part of shard %d in %s: %w", index, p.storage.location, err)
	}
	return nil
}

// Wait gives the parts, in order, as soon as all are there; at the deadline, or when ctx ends, those that are.
func (p *Parts) Wait(ctx context.Context, deadline time.Time) ([]Part, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, longestPoll) {
		last := ctx.Err() != nil || !time.Now().Before(deadline)
		// A failure to list is tried again until the deadline, like a part that is late.
		keys, err := p.list(ctx)
		if err != nil && last {
			return nil, fmt.Errorf("listing the shards' parts in %s: %w", p.storage.location, err)
		}
		parts, err := p.newest(keys)
		complete := len(parts) > 0 && len(parts) == parts[0].Count
		if err != nil || last || complete {
			return parts, err
		}
		_ = sleep(ctx, min(pause, time.Until(deadline)))
	}
}

// list outlasts ctx a little, so that a job that is told to stop still finds what has arrived.
func (p *Parts) list(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*longestPoll)
	defer cancel()
	return p.storage.store.List(ctx, p.dir)
}

func (p *Parts) newest(keys []string) ([]Part, error) {
	byIndex, count := map[int]Part{}, p.count
	for _, key := range keys {
		match := partName.FindStringSubmatch(path.Base(key))
		if match == nil {
			continue
		}
		part := Part{store: p.storage.store, key: key}
		part.Index, _ = strconv.Atoi(match[1])
		part.Count, _ = strconv.Atoi(match[2])
		if count = cmp.Or(count, part.Count); part.Count != count || part.Index >= count {
			return nil, fmt.Errorf("%s is not one of %d shards' parts: give each run an id of its own", p.storage.location.Join(key), count)
		}
		byIndex[part.Index] = part
	}
	return slices.SortedFunc(maps.Values(byIndex), func(a, b Part) int { return cmp.Compare(a.Index, b.Index) }), nil
}

// Remove deletes this run's parts, and those that other runs left more than a week ago.
func (p *Parts) Remove(ctx context.Context) error {
	keys, err := p.storage.store.List(ctx, partsDir)
	for _, key := range keys {
		stored, _ := stampOf(key)
		oursOrAbandoned := path.Dir(key) == p.dir || time.Since(stored) > abandonedPartAge
		if err == nil && partName.MatchString(path.Base(key)) && oursOrAbandoned {
			err = p.storage.store.Delete(ctx, key)
		}
	}
	if err != nil {
		return fmt.Errorf("removing the shards' parts from %s: %w", p.storage.location, err)
	}
	return nil
}

// Read hands the part to read.
func (p Part) Read(ctx context.Context, read func(io.Reader) error) error {
	file, err := p.store.Open(ctx, p.key)
	if err == nil {
		err = errors.Join(read(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("the part of shard %d: %w", p.Index, err)
	}
	return nil
}

// File gives the part as one of a run's input files.
func (p Part) File(ctx context.Context) File {
	return File{
		Name: fmt.Sprintf("%s-%03d%s", inputsPrefix, p.Index, inputsSuffix),
		Write: func(w io.Writer) error {
			return p.Read(ctx, func(part io.Reader) error {
				_, err := io.Copy(w, part)
				return err
			})
		},
	}
}
