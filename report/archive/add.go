package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxRivals bounds how often a run gives way to others that finish at the same moment.
const maxRivals = 100

// File is one file of a run. Its name has only letters, digits, dots, dashes and underscores.
type File struct {
	Name string
	// Write is called once.
	Write func(io.Writer) error
}

// Entry is a run to add. It has either a Result, with ReportJSON among its Files, or a Failure.
type Entry struct {
	Result *result.Result
	// Failure is why there is no result.
	Failure error
	Files   []File
	// Baseline is the run that Result was reviewed against, if it came from this archive.
	Baseline *Run
	Schedule Schedule
	// Started, Finished and ToolVersion default to the result's, and the times then to now.
	Started, Finished time.Time
	ToolVersion       string
	// Image is the container image that ran, where it is known.
	Image string
}

// Add stores a run, under the next free number. After an error the archive is still intact, and takes the next run.
func (a *Archive) Add(ctx context.Context, entry Entry) (*Run, error) {
	run, err := a.add(ctx, entry)
	if err != nil {
		return nil, fmt.Errorf("adding the run to the archive %s: %w", a.location, err)
	}
	return run, nil
}

func (a *Archive) add(ctx context.Context, entry Entry) (*Run, error) {
	manifest, err := entry.manifest()
	if err != nil {
		return nil, err
	}
	for _, file := range entry.Files {
		if manifest.Files[file.Name], err = a.createFile(ctx, manifest.Folder+"/"+file.Name, file.Write); err != nil {
			a.store.Discard(manifest.Folder)
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	// The files stay if this fails, since an error does not prove that the chain lacks the manifest.
	run, err := a.extendChain(ctx, manifest)
	if err != nil {
		return nil, err
	}
	if err := a.copyManifest(ctx, run); err != nil {
		a.log.Warn("the run is archived, but the next one must copy its manifest into its folder", "run", run.Manifest.Number, "error", err)
	}
	return run, nil
}

// manifest gives all of the manifest but its place in the chain and the files' hashes.
func (e Entry) manifest() (Manifest, error) {
	if (e.Result == nil) == (e.Failure == nil) {
		return Manifest{}, errors.New("a run has either a result or a failure")
	}
	m := Manifest{Schedule: e.Schedule, Image: e.Image, Files: map[string]string{}}
	var run result.Run
	if e.Result != nil {
		audit, err := auditOf(e.Result)
		if err != nil {
			return Manifest{}, err
		}
		run, m.Audit = e.Result.Run, audit
	} else {
		m.Failure = cmp.Or(mask.Text(e.Failure.Error()), "no reason was given")
	}
	now := time.Now()
	m.Started = cmp.Or(e.Started, run.Started, now).UTC().Truncate(time.Second)
	m.Finished = cmp.Or(e.Finished, run.Finished, now).UTC().Truncate(time.Second)
	m.ToolVersion = cmp.Or(e.ToolVersion, run.ToolVersion)
	m.Folder = runsDir + "/" + uniqueName(m.Started)
	if e.Baseline != nil {
		m.Baseline = e.Baseline.Manifest.Number
	}
	for _, file := range e.Files {
		if _, taken := m.Files[file.Name]; taken {
			return Manifest{}, fmt.Errorf("two files are named %s", file.Name)
		}
		m.Files[file.Name] = ""
	}
	return m, m.validate()
}

// createFile stores a file under a key that is no other writer's, and gives its SHA-256.
func (a *Archive) createFile(ctx context.Context, key string, write func(io.Writer) error) (string, error) {
	var digest string
	err := a.store.Create(ctx, key, func(w io.Writer) error {
		hash := sha256.New()
		if err := write(io.MultiWriter(w, hash)); err != nil {
			return err
		}
		digest = hex.EncodeToString(hash.Sum(nil))
		return nil
	})
	// A client that lost the answer asks again, and is refused because of its own first request.
	if err != nil && digest != "" {
		if stored, readErr := a.readHashed(ctx, key, nil); readErr == nil && stored == digest {
			return digest, nil
		}
	}
	return digest, err
}

// extendChain makes the run part of the archive, by one write that only one of several rivals can win.
func (a *Archive) extendChain(ctx context.Context, manifest Manifest) (*Run, error) {
	for attempt := range maxRivals {
		if err := a.linkToNewest(ctx, &manifest); err != nil {
			return nil, err
		}
		data, err := seal(manifest, a.key)
		if err != nil {
			return nil, err
		}
		err = a.createDocument(ctx, chainKey(manifest.Number), data)
		if err == nil {
			return a.decodeRun(data)
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if err := sleep(ctx, time.Duration(attempt)*5*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s was taken each of %d times", chainKey(manifest.Number), maxRivals)
}

func (a *Archive) linkToNewest(ctx context.Context, manifest *Manifest) error {
	numbers, err := a.numbers(ctx)
	if err != nil || len(numbers) == 0 {
		manifest.Number = 1
		return err
	}
	newest := numbers[len(numbers)-1]
	data, err := a.readAll(ctx, chainKey(newest))
	if err != nil {
		return err
	}
	manifest.Number, manifest.Previous = newest+1, digestOf(data)
	// Damage to an earlier run is for Verify to report. It must not stop the audits.
	previous, err := a.decodeRun(data)
	if err != nil {
		a.log.Warn("the newest run's manifest cannot be read: run driftaudit verify", "run", newest, "error", err)
		return nil
	}
	return a.finishRuns(ctx, previous)
}

// finishRuns copies the manifest of a run that was killed just before that last write, so that only the newest run is
// ever in that state. The record of a run that could not be stored has no files, and several of those can be in a row.
func (a *Archive) finishRuns(ctx context.Context, run *Run) error {
	for {
		if _, err := a.readAll(ctx, run.key(manifestName)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		number := run.Manifest.Number
		if err := a.copyManifest(ctx, run); err != nil {
			a.log.Warn("an earlier run has no manifest in its folder: run driftaudit verify", "run", number, "error", err)
			return nil
		}
		if len(run.Manifest.Files) > 0 {
			return nil
		}
		if run, _ = a.readRun(ctx, chainKey(number-1)); run == nil || len(run.Manifest.Files) > 0 {
			return nil
		}
	}
}

func (a *Archive) copyManifest(ctx context.Context, run *Run) error {
	return a.createDocument(ctx, run.key(manifestName), run.data)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
