package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/driftaudit/driftaudit/internal/atomicfile"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
)

// unarchivedDir, below the reports, has a note for each run that the archive could not take.
const unarchivedDir = "unarchived"

// unarchived is such a note.
type unarchived struct {
	// Archive keeps a note from going to another archive than the one that lacks the run.
	Archive     string           `json:"archive"`
	Started     time.Time        `json:"started"`
	Finished    time.Time        `json:"finished"`
	ToolVersion string           `json:"toolVersion"`
	Schedule    archive.Schedule `json:"schedule,omitzero"`
	Failure     string           `json:"failure"`
}

// entry has no files, so it needs only the one small write that extends the chain.
func (u unarchived) entry() archive.Entry {
	return archive.Entry{Failure: errors.New(u.Failure), Started: u.Started, Finished: u.Finished, ToolVersion: u.ToolVersion, Schedule: u.Schedule}
}

// recordUnarchived leaves a record of a run that could not be stored whole: in the archive if that takes it, and else
// beside the reports, for the next run to add. It gives the archive's record, or nil.
func (j *Job) recordUnarchived(ctx context.Context, entry archive.Entry, cause error) *archive.Run {
	failure := errors.Join(entry.Failure, cause).Error()
	if entry.Result != nil {
		failure += fmt.Sprintf(" (the audit's verdict was: %s)", report.Verdict(entry.Result))
	}
	note := unarchived{
		Archive: j.opts.Archive.Location(), Started: j.started, Finished: now(),
		ToolVersion: j.opts.Record.ToolVersion, Schedule: j.opts.Record.Schedule, Failure: mask.Text(failure),
	}
	ctx, cancel := outliving(ctx, noteLimit)
	defer cancel()
	if run, err := j.opts.Archive.Add(ctx, note.entry()); err == nil {
		j.opts.Log.Info("archived as a failed run", "run", run.Manifest.Number)
		return run
	}
	path := filepath.Join(j.opts.Out, unarchivedDir, j.started.Format("20060102T150405.000Z")+".json")
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		err = atomicfile.Write(path, 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(note) })
	}
	if err != nil {
		j.opts.Log.Warn("no record of this run could be kept", "error", err)
	} else {
		j.opts.Log.Warn("the archive has no record of this run; the next run adds one from a note", "note", path)
	}
	return nil
}

// archiveNotes adds the runs that earlier jobs could not. A note stays until the archive has taken it.
func (j *Job) archiveNotes(ctx context.Context) {
	ctx, cancel := outliving(ctx, noteLimit)
	defer cancel()
	dir := filepath.Join(j.opts.Out, unarchivedDir)
	files, _ := os.ReadDir(dir) // Mostly there is no such folder.
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		if err := j.archiveNote(ctx, path); err != nil {
			j.opts.Log.Warn("the note of an earlier run was not archived", "note", path, "error", err)
		}
	}
}

func (j *Job) archiveNote(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var note unarchived
	if err := json.Unmarshal(text, &note); err != nil || note.Archive != j.opts.Archive.Location() {
		return err
	}
	note.Failure = "recorded later, from a note that the run left: " + note.Failure
	if _, err := j.opts.Archive.Add(ctx, note.entry()); err != nil {
		return err
	}
	return os.Remove(path)
}
