package archive

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/store"
)

const doomedJobVariable = "ARCHIVE_TEST_DOOMED_JOB"

// faultyStore calls at before each write, once its content is handed over, and after it; and before each deletion.
type faultyStore struct {
	store.Store
	at    func(step int, key string) error
	steps int
}

func (s *faultyStore) step(key string) error {
	s.steps++
	return s.at(s.steps, key)
}

func (s *faultyStore) Create(ctx context.Context, key string, write func(io.Writer) error) error {
	if err := s.step(key); err != nil {
		return err
	}
	if err := s.Store.Create(ctx, key, func(w io.Writer) error { return errors.Join(write(w), s.step(key)) }); err != nil {
		return err
	}
	return s.step(key)
}

func (s *faultyStore) Delete(ctx context.Context, key string) error {
	if err := s.step(key); err != nil {
		return err
	}
	return s.Store.Delete(ctx, key)
}

// wholeJob makes every kind of write: a run, a receipt, and retention's record and deletions.
func wholeJob(ctx context.Context, a *Archive, n int) error {
	run, err := addReviewed(ctx, a, resultAt(day(n)))
	if err == nil {
		err = a.AddReceipt(ctx, receiptFor(run))
	}
	if err == nil {
		_, err = a.Prune(ctx, day(n))
	}
	return err
}

// atEachStep interrupts a job at its first step, then another at its second, until one gets through. Each time the
// archive must be intact, and the next job must succeed.
func atEachStep(t *testing.T, interrupted func(f *fixture, step, day int) bool) {
	t.Helper()
	onEachStorage(t, func(t *testing.T, root *fixture) {
		step, notes := 1, ""
		for ; ; step++ {
			f := newFixture(t, root.url(strconv.Itoa(step)))
			f.config.RetentionDays = 1
			f.reopen()
			f.audit(1)
			if !interrupted(f, step, 3) {
				break
			}
			notes += strings.Join(f.wantIntact().Notes, "\n")
			check(t, wholeJob(t.Context(), f.Archive, 5))
			if v, left := f.wantIntact(), f.list(runsDir); len(v.Notes) > 0 || len(left) != 4 {
				t.Fatalf("after step %d and another job, the runs' folders hold %q, and Verify says:\n%s", step, left, textOf(t, v))
			}
		}
		if step < 25 || !strings.Contains(notes, "has no manifest") || !strings.Contains(notes, "not yet in its folder") {
			t.Errorf("the job has %d steps, which left the notes %q", step, notes)
		}
	})
}

type doomedJob struct {
	Config    Config
	Step, Day int
}

// runDoomedJob is all that a child process does.
func runDoomedJob(encoded string) {
	var job doomedJob
	err := json.Unmarshal([]byte(encoded), &job)
	a, openErr := Open(context.Background(), job.Config, nil)
	if err = errors.Join(err, openErr); err != nil {
		panic(err)
	}
	a.store = &faultyStore{Store: a.store, at: func(step int, _ string) error {
		if self, err := os.FindProcess(os.Getpid()); err == nil && step == job.Step {
			_ = self.Kill()
			time.Sleep(time.Minute)
		}
		return nil
	}}
	if err := wholeJob(context.Background(), a, job.Day); err != nil {
		panic(err)
	}
}

func TestAProcessKilledAtEachStep(t *testing.T) {
	atEachStep(t, func(f *fixture, step, day int) bool {
		child := exec.Command(must(os.Executable())(f.t))
		child.Env = append(os.Environ(), doomedJobVariable+"="+string(must(json.Marshal(doomedJob{f.config, step, day}))(f.t)))
		output, err := child.CombinedOutput()
		if len(output) > 0 {
			f.t.Fatalf("step %d: %v\n%s", step, err, output)
		}
		return err != nil
	})
}

func TestADiskThatFillsAtEachStep(t *testing.T) {
	atEachStep(t, func(f *fixture, fullAt, day int) bool {
		a := must(Open(f.t.Context(), f.config, nil))(f.t)
		disk := &faultyStore{Store: a.store, at: func(step int, _ string) error {
			if step >= fullAt {
				return syscall.ENOSPC
			}
			return nil
		}}
		a.store = disk
		err := wholeJob(f.t.Context(), a, day)
		if full := disk.steps >= fullAt; full != errors.Is(err, syscall.ENOSPC) {
			f.t.Fatalf("step %d: the job ended with %v", fullAt, err)
		}
		return err != nil
	})
}

func TestAFailedWriteFreesItsSpace(t *testing.T) {
	f := inFolder(t)
	f.audit(1)
	before := f.list(runsDir)
	abandoned, foreign := filepath.Join(f.config.Location, "tmp", "driftaudit-old"), filepath.Join(f.config.Location, "tmp", "notes")
	for _, name := range []string{abandoned, foreign} {
		check(t, os.WriteFile(name, nil, 0o600))
		check(t, os.Chtimes(name, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	_, err := f.Add(t.Context(), Entry{Failure: io.EOF, Files: []File{textFile("first", "x"), {"second", func(io.Writer) error { return syscall.ENOSPC }}}})
	wantError(t, err, "second: "+syscall.ENOSPC.Error())
	if runs, temporary := f.list(runsDir), f.list(store.TempDir); !slices.Equal(runs, before) || !slices.Equal(temporary, []string{"tmp/notes"}) {
		t.Errorf("it left %q and %q", runs, temporary)
	}
}
