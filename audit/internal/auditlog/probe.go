package auditlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
)

// A probe reads the first probeBytes of the last probeFiles files that have events, which by their names are the newest.
const (
	probeBytes = 4 << 20
	probeFiles = 3
)

// Sample is what the start of a few of a log's files shows.
type Sample struct {
	// Name is the path, safe to print.
	Name  string
	Files int
	// Writes is a part of Entries, and Bodies of Writes.
	Entries, Writes, Bodies int
	Latest                  time.Time
}

// Probe tries a path without reading all of it.
func Probe(ctx context.Context, path string, stdin io.Reader) (Sample, error) {
	s, err := sourceOf(path, stdin)
	if err != nil {
		return Sample{}, err
	}
	files, err := s.files(ctx)
	sample, sampled := Sample{Name: s.name, Files: len(files)}, 0
	if err != nil {
		return sample, err
	}
	var faults []error
	for _, f := range slices.Backward(files) {
		before := sample.Entries
		if err := sample.read(ctx, f); err != nil && sample.Entries == before {
			faults = append(faults, fmt.Errorf("%s: %w", f.name, err))
		} else if sample.Entries > before {
			sampled++
		}
		if sampled == probeFiles || len(faults) == probeFiles {
			break
		}
	}
	if sample.Entries == 0 && len(faults) == 0 {
		return sample, noEvents(s.name, len(files), new(newTally()))
	}
	return sample, errors.Join(faults...)
}

func (s *Sample) read(ctx context.Context, f file) error {
	stream, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	return export.Scan(io.LimitReader(stream, probeBytes), func(entry *export.Entry) {
		if entry.Damage != "" {
			return
		}
		if s.Entries++; entry.Time.After(s.Latest) {
			s.Latest = entry.Time
		}
		if entry.Verb == "" {
			return
		}
		s.Writes++
		if request, _ := entry.Request(); request.Response != nil {
			s.Bodies++
		}
	})
}
