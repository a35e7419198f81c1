package archive

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/audit/result"
)

func TestRunsFormAChain(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		if run, res, err := f.Baseline(t.Context()); run != nil || res != nil || err != nil {
			t.Fatalf("an empty archive gave the baseline %v, %v, %v", run, res, err)
		}
		first, failed, third := f.audit(1, "a"), f.fail(2), f.audit(3, "a", "b")

		want := Manifest{
			Number: 3, Previous: failed.Digest, Folder: third.Manifest.Folder, Started: day(3), Finished: resultAt(day(3)).Run.Finished,
			Schedule: daily, Baseline: 1, ToolVersion: "1.0.0", Files: third.Manifest.Files,
			Audit: &Audit{
				Time: day(3), ArgoCD: result.ArgoCD{Version: "v3.5.0"}, Clusters: resultAt(day(3)).Run.Clusters,
				Sources: []result.Source{{RepoURL: "https://git.example.com/shop.git", Revision: "4f2a9c1", Renderer: "kustomize v5"}},
				Totals: result.Totals{
					Applications: result.CoverageCounts{Discovered: 3, Audited: 2, Excluded: 1},
					Open:         result.Counts{High: 2}, New: result.Counts{High: 1},
				},
			},
		}
		if diff := cmp.Diff(want, third.Manifest); diff != "" {
			t.Error(diff)
		}
		if m := failed.Manifest; m.Previous != first.Digest || m.Failure != "the cluster did not answer" {
			t.Errorf("the failed run is %+v", m)
		}
		if got := digestOf([]byte(f.read(third.key(manifestName)))); got != third.Digest {
			t.Errorf("manifest.json has the SHA-256 %s, not the run's digest", got)
		}
		if v := f.wantIntact(); v.Runs != 3 || v.Files != 9 || v.Digest != third.Digest || !slices.Equal(v.Failed, []int{2}) || len(v.Notes) > 0 {
			t.Errorf("Verify says:\n%s", textOf(t, v))
		}
	})
}

func TestRivalsTakeTurns(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		const rivals = 12
		var group errgroup.Group
		for range rivals {
			own := must(Open(t.Context(), f.config, nil))(t)
			group.Go(func() error {
				_, err := addReviewed(t.Context(), own, resultAt(day(1)))
				return err
			})
		}
		check(t, group.Wait())
		if v := f.wantIntact(); v.Runs != rivals || v.Newest != rivals || len(v.Notes) > 0 {
			t.Errorf("Verify says:\n%s", textOf(t, v))
		}
	})
}

func TestTheLoserLinksToTheWinner(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		var winner *Run
		slow := must(Open(t.Context(), f.config, nil))(t)
		slow.store = &faultyStore{Store: slow.store, at: func(_ int, key string) error {
			if key == chainKey(1) && winner == nil {
				winner = f.audit(2)
			}
			return nil
		}}
		loser := must(addReviewed(t.Context(), slow, resultAt(day(1))))(t)
		if loser.Manifest.Number != 2 || loser.Manifest.Previous != winner.Digest {
			t.Errorf("the loser is %+v", loser.Manifest)
		}
		f.wantIntact()
	})
}

func TestALargeFileStreams(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		const size = 20 << 20 // S3 takes it in several parts.
		large := func(then error) []File {
			return []File{{Inputs, func(w io.Writer) error {
				_, err := io.CopyN(w, rand.NewChaCha8([32]byte{}), size)
				return errors.Join(err, then)
			}}}
		}
		_, err := f.Add(t.Context(), Entry{Failure: io.EOF, Files: large(errors.New("broke off"))})
		wantError(t, err, "inputs.jsonl.gz: broke off")
		if left := f.list(runsDir); len(left) > 0 {
			t.Errorf("a file that broke off was stored: %v", left)
		}
		run := must(f.Add(t.Context(), Entry{Failure: io.EOF, Files: large(nil)}))(t)
		check(t, run.Read(t.Context(), Inputs, func(r io.Reader) error {
			_, err := io.CopyN(io.Discard, r, size)
			return err
		}))
	})
}

func TestAFailureIsRecordedWithoutItsPassword(t *testing.T) {
	f := inFolder(t)
	run := must(f.Add(t.Context(), Entry{Failure: errors.New("cloning https://ci:hunter2@git.example.com/shop.git: refused")}))(t)
	if stored := f.read(run.key(manifestName)); strings.Contains(stored, "hunter2") || !strings.Contains(stored, "git.example.com/shop.git: refused") {
		t.Error(stored)
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	f := inFolder(t)
	for want, entry := range map[string]Entry{
		"either a result or a failure": {},
		"no report.json":               {Result: resultAt(day(1))},
		`"../x" is no name`:            {Failure: io.EOF, Files: []File{textFile("../x", "")}},
		`"manifest.json" is no name`:   {Failure: io.EOF, Files: []File{textFile(manifestName, "")}},
		"two files are named x":        {Failure: io.EOF, Files: []File{textFile("x", ""), textFile("x", "")}},
	} {
		_, err := f.Add(t.Context(), entry)
		wantError(t, err, want)
	}
	if _, err := os.Stat(f.config.Location); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("something was written: %v", err)
	}
}

func TestDamageDoesNotStopLaterRuns(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		f.audit(1, "a")
		f.put(f.audit(2).key(ReportJSON), "{}")
		f.put(chainKey(f.audit(3).Manifest.Number), "cut sh")
		if m := f.audit(4).Manifest; m.Number != 4 || m.Baseline != 1 {
			t.Errorf("the next run is %+v, want run 4 against run 1", m)
		}
		if got := briefly(f.verified().Problems); len(got) != 2 {
			t.Errorf("Verify found %q, want the two changes", got)
		}
	})
}

func TestOpenRun(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		f.audit(1, "a")
		second := f.audit(2, "b")
		f.fail(3)
		folder := second.Manifest.Folder
		for _, key := range []string{folder, folder + "/", folder + "/manifest.json", "runs/2", chainKey(2), ""} {
			run := must(OpenRun(t.Context(), f.url(key)))(t)
			found, baseline := must(run.Result(t.Context()))(t), must(run.Baseline(t.Context()))(t)
			if run.Digest != second.Digest || found.Findings[0].ID != "b" || baseline.Findings[0].ID != "a" {
				t.Errorf("%q gave run %d", key, run.Manifest.Number)
			}
			if strings.Contains(run.Location(), "?") || !slices.Equal(run.InputFiles(), []string{Inputs}) {
				t.Errorf("%q gave the location %s and the inputs %v", key, run.Location(), run.InputFiles())
			}
		}
		_, err := OpenRun(t.Context(), f.url("runs/9"))
		wantError(t, err, "there is no run at")
		_, err = must(OpenRun(t.Context(), f.url("runs/3")))(t).Result(t.Context())
		wantError(t, err, "run 3 failed, and has no result: the cluster did not answer")

		readNothing := func(io.Reader) error { return nil }
		if err := second.Read(t.Context(), "waivers.yaml", readNothing); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a file that was never stored gave %v", err)
		}
		f.put(second.key(Inputs), "other inputs")
		wantError(t, second.Read(t.Context(), Inputs, readNothing), "run 2, inputs.jsonl.gz: damaged")
		f.remove(second.key(Inputs))
		if err := second.Read(t.Context(), Inputs, readNothing); !errors.Is(err, ErrGone) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a file that was removed gave %v", err)
		}
		f.put(chainKey(2), "no manifest")
		_, err = OpenRun(t.Context(), f.url("runs/2"))
		wantError(t, err, "opening the run "+second.archive.location.Join("runs/2").String())
	})
}

func TestARunCopiedAloneOpens(t *testing.T) {
	f := inFolder(t)
	f.audit(1)
	sample := filepath.Join(t.TempDir(), "sample")
	check(t, os.CopyFS(sample, os.DirFS(f.audit(2, "a").Location())))
	t.Chdir(sample)
	run := must(OpenRun(t.Context(), "."))(t)
	if found := must(run.Result(t.Context()))(t); len(found.Findings) != 1 {
		t.Errorf("it has the findings %v", found.Findings)
	}
	if _, err := run.Baseline(t.Context()); !errors.Is(err, ErrGone) {
		t.Errorf("its baseline gave %v, want ErrGone", err)
	}
}
