package archive

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func (f *fixture) wantPruned(days, today int, want ...int) {
	f.t.Helper()
	f.config.RetentionDays = days
	f.reopen()
	if got := must(f.Prune(f.t.Context(), day(today)))(f.t); !slices.Equal(got, want) {
		f.t.Errorf("keeping %d days on day %d removed the runs %v, want %v", days, today, got, want)
	}
}

func TestRetention(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		runs := f.fourRuns()
		f.put("runs/20260601T070000Z-killed/report.json", "{")
		f.wantPruned(0, 300)
		f.wantPruned(10, 11)
		if records := f.list(retentionDir); len(records) > 0 {
			t.Errorf("removing nothing left the records %q", records)
		}
		f.wantPruned(10, 13, 1, 2)
		if v := f.wantIntact(); v.Runs != 4 || !slices.Equal(v.Retired, []int{1, 2}) || len(v.Notes) > 0 || len(f.list(runsDir)) != 8 {
			t.Errorf("with %q left, Verify says:\n%s", f.list(runsDir), textOf(t, v))
		}
		if _, err := runs[3].Baseline(t.Context()); !errors.Is(err, ErrGone) {
			t.Errorf("a baseline that was removed gave %v", err)
		}

		record := f.list(retentionDir)[0]
		original := f.read(record)
		f.remove(f.list(runs[3].Manifest.Folder)...)
		f.wantProblems(VerifyOptions{PublicKeys: f.keys}, "3 removed "+runs[3].Manifest.Folder)
		f.put(record, strings.NewReplacer(`"number": 2`, `"number": 3`, runs[2].Digest, runs[3].Digest).Replace(original))
		f.wantProblems(VerifyOptions{PublicKeys: f.keys}, "0 altered "+record,
			"1 removed "+runs[1].Manifest.Folder, "2 removed "+runs[2].Manifest.Folder, "3 removed "+runs[3].Manifest.Folder)
	})
}

func TestRetentionSparesTheBaseline(t *testing.T) {
	f := inFolder(t)
	f.audit(1)
	f.audit(2, "a")
	f.fail(3)
	f.wantPruned(1, 300, 1)
	if m := f.audit(301, "a").Manifest; m.Baseline != 2 {
		t.Errorf("the next run has the baseline %d", m.Baseline)
	}
	f.wantPruned(1, 301, 2, 3)
	f.wantIntact()
}

func TestRetentionDoesNotExcuseTampering(t *testing.T) {
	f := inFolder(t)
	runs := f.fourRuns()
	f.remove(f.list(runs[1].Manifest.Folder)...)
	f.remove(chainKey(3))
	f.wantPruned(1, 300, 2)
	f.wantProblems(VerifyOptions{PublicKeys: f.keys}, "1 removed "+runs[1].Manifest.Folder, "3 removed chain/000003.json")
	if len(f.list(runs[3].Manifest.Folder)) == 0 {
		t.Error("the folder that shows the tampering was removed")
	}
}
