package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strconv"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/store"
)

// numbers lists the runs in the chain, oldest first.
func (a *Archive) numbers(ctx context.Context) ([]int, error) {
	keys, err := a.store.List(ctx, chainDir)
	var numbers []int
	for _, key := range keys {
		if number, ok := chainNumber(key); ok {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Runs yields the runs, newest first, and ends after an error. It passes over a damaged manifest, with a warning.
func (a *Archive) Runs(ctx context.Context) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		numbers, err := a.numbers(ctx)
		for i := len(numbers) - 1; i >= 0 && err == nil; i-- {
			var run *Run
			if run, err = a.readRun(ctx, chainKey(numbers[i])); a.passOver(err) {
				err = nil
			} else if err == nil && !yield(run, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, fmt.Errorf("reading the archive %s: %w", a.location, err))
		}
	}
}

// passOver reports whether err says that something is damaged or gone for good. No retry would help with that, so it
// must not stop the audits and mails to come.
func (a *Archive) passOver(err error) bool {
	lost := errors.Is(err, errDamaged) || errors.Is(err, ErrGone) || errors.Is(err, fs.ErrNotExist)
	if lost {
		a.log.Warn("passing over a part of the archive: driftaudit verify says more", "error", err)
	}
	return lost
}

// IntactResult reads a run's result. It gives nil for a run that failed and, with a warning, for one whose result is
// damaged or gone. An error means that the storage could not be read.
func (a *Archive) IntactResult(ctx context.Context, run *Run) (*result.Result, error) {
	if run.Manifest.Audit == nil {
		return nil, nil
	}
	found, err := run.Result(ctx)
	if a.passOver(err) {
		return nil, nil
	}
	return found, err
}

// Baseline gives the newest run that has an intact result, and that result; or nils if there is none.
func (a *Archive) Baseline(ctx context.Context) (*Run, *result.Result, error) {
	for run, err := range a.Runs(ctx) {
		if err != nil {
			return nil, nil, err
		}
		found, err := a.IntactResult(ctx, run)
		if err != nil {
			return nil, nil, err
		}
		if found != nil {
			return run, found, nil
		}
	}
	return nil, nil, nil
}

// OpenRun opens a run by the path or URL of its folder, by ARCHIVE/runs/NUMBER, or by ARCHIVE for the newest result.
func OpenRun(ctx context.Context, location string) (*Run, error) {
	at, err := store.Parse(location)
	if err != nil {
		return nil, err
	}
	if at = at.Absolute(); path.Base(at.Path) == manifestName {
		at = at.Join("..")
	}
	for _, find := range []func(context.Context, store.Location) (*Run, error){findInArchive, findAlone, findNewest} {
		run, err := find(ctx, at)
		if err == nil {
			return run, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("opening the run %s: %w", at, err)
		}
	}
	return nil, fmt.Errorf("there is no run at %s: give a run's folder, ARCHIVE/runs/NUMBER, or an archive for its newest result", at)
}

// findInArchive trusts the chain rather than the copy of the manifest in the run's folder.
func findInArchive(ctx context.Context, at store.Location) (*Run, error) {
	dir, name := path.Base(path.Dir(at.Path)), path.Base(at.Path)
	if dir != runsDir && dir != chainDir {
		return nil, fs.ErrNotExist
	}
	a, err := openAt(ctx, at.Join("../.."))
	if err != nil {
		return nil, err
	}
	if dir == chainDir {
		return a.readRun(ctx, chainDir+"/"+name)
	}
	if number, err := strconv.Atoi(name); err == nil {
		return a.readRun(ctx, chainKey(number))
	}
	return a.newest(ctx, func(m Manifest) bool { return m.Folder == runsDir+"/"+name })
}

func findAlone(ctx context.Context, at store.Location) (*Run, error) {
	a, err := openAt(ctx, at)
	if err != nil {
		return nil, err
	}
	run, err := a.readRun(ctx, manifestName)
	if err != nil {
		return nil, err
	}
	run.alone = true
	return run, nil
}

func findNewest(ctx context.Context, at store.Location) (*Run, error) {
	a, err := openAt(ctx, at)
	if err != nil {
		return nil, err
	}
	return a.newest(ctx, func(m Manifest) bool { return m.Audit != nil })
}

func (a *Archive) newest(ctx context.Context, match func(Manifest) bool) (*Run, error) {
	for run, err := range a.Runs(ctx) {
		if err != nil || match(run.Manifest) {
			return run, err
		}
	}
	return nil, fs.ErrNotExist
}
