package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

// ErrGone means that a run's files are not here: retention removed them, or one run's folder was copied alone.
var ErrGone = errors.New("the run's files are no longer there")

// Run is one archived run.
type Run struct {
	Manifest Manifest
	// Digest is the SHA-256 of manifest.json, in hex.
	Digest string

	archive *Archive
	// alone is set for a folder that was copied out of its archive. The archive's store is then that folder.
	alone    bool
	data     []byte
	envelope envelope
}

func (a *Archive) decodeRun(data []byte) (*Run, error) {
	run := &Run{Digest: digestOf(data), archive: a, data: data}
	var err error
	if run.envelope, err = unseal(data, &run.Manifest); err != nil {
		return nil, err
	}
	if err := run.Manifest.validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if run.Manifest.Number < 1 {
		return nil, fmt.Errorf("%w: it has no number", errDamaged)
	}
	return run, nil
}

func (a *Archive) readRun(ctx context.Context, key string) (*Run, error) {
	data, err := a.readAll(ctx, key)
	if err != nil {
		return nil, err
	}
	run, err := a.decodeRun(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", a.location.Join(key), err)
	}
	return run, nil
}

func (r *Run) key(name string) string {
	if r.alone {
		return name
	}
	return strings.TrimSuffix(r.Manifest.Folder+"/"+name, "/")
}

// Location is the path or URL of the run's folder.
func (r *Run) Location() string { return r.archive.location.Join(r.key("")).String() }

// Read hands one of the run's files to read. It fails if the file does not match the manifest, so use nothing that
// read saw unless Read returns nil. For a name that the manifest does not list, the error is fs.ErrNotExist; for a
// file that it lists and that is missing, ErrGone.
func (r *Run) Read(ctx context.Context, name string, read func(io.Reader) error) error {
	want, listed := r.Manifest.Files[name]
	if !listed {
		return fmt.Errorf("run %d, %s: %w", r.Manifest.Number, name, fs.ErrNotExist)
	}
	var readErr error
	digest, err := r.archive.readHashed(ctx, r.key(name), func(file io.Reader) { readErr = read(file) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = ErrGone
	case err == nil && digest != want:
		err = fmt.Errorf("%w: its SHA-256 is not the one in the manifest", errDamaged)
	case err == nil:
		err = readErr
	}
	if err != nil {
		return fmt.Errorf("run %d, %s: %w", r.Manifest.Number, name, err)
	}
	return nil
}

// InputFiles names the files with the run's inputs: one, or one for each shard.
func (r *Run) InputFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Manifest.Files)), func(name string) bool {
		return !strings.HasPrefix(name, inputsPrefix) || !strings.HasSuffix(name, inputsSuffix)
	})
}

// Result reads the run's report.json.
func (r *Run) Result(ctx context.Context) (*result.Result, error) {
	if r.Manifest.Audit == nil {
		return nil, fmt.Errorf("run %d failed, and has no result: %s", r.Manifest.Number, r.Manifest.Failure)
	}
	var found *result.Result
	err := r.Read(ctx, ReportJSON, func(file io.Reader) (err error) {
		if found, err = report.ReadJSON(file); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Baseline reads the result that this run was reviewed against. It is nil if there was none; see also ErrGone.
func (r *Run) Baseline(ctx context.Context) (*result.Result, error) {
	number := r.Manifest.Baseline
	if number == 0 {
		return nil, nil
	}
	baseline, err := r.archive.readRun(ctx, chainKey(number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("run %d: %w", number, ErrGone)
	}
	if err != nil {
		return nil, err
	}
	return baseline.Result(ctx)
}
