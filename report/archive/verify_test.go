package archive

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// tampering changes an archive of four runs, of which the second was mailed. runs counts from 1.
type tampering struct {
	change func(f *fixture, runs []*Run)
	// want has a line for each problem. "@2" stands for the folder of run 2.
	want string
}

func (f *fixture) swap(a, b string) {
	first, second := f.read(a), f.read(b)
	f.put(a, second)
	f.put(b, first)
}

func (f *fixture) putManifest(run *Run, content string) {
	f.put(chainKey(run.Manifest.Number), content)
	f.put(run.key(manifestName), content)
}

func (f *fixture) removeRun(run *Run) {
	f.remove(append(f.list(run.Manifest.Folder), chainKey(run.Manifest.Number))...)
}

var tamperings = map[string]tampering{
	"a file altered": {func(f *fixture, r []*Run) { f.put(r[2].key(ReportHTML), "All is well") }, "2 altered @2/report.html"},
	"a file emptied": {func(f *fixture, r []*Run) { f.put(r[4].key(Inputs), "") }, "4 altered @4/inputs.jsonl.gz"},
	"a file removed": {func(f *fixture, r []*Run) { f.remove(r[4].key(ReportJSON)) }, "4 removed @4/report.json"},
	"a file added":   {func(f *fixture, r []*Run) { f.put(r[1].key("more/note.txt"), "x") }, "1 added @1/more/note.txt"},
	"files swapped between runs": {
		func(f *fixture, r []*Run) { f.swap(r[1].key(ReportJSON), r[3].key(ReportJSON)) },
		"1 reordered @1/report.json\n3 reordered @3/report.json",
	},
	"stray files": {
		func(f *fixture, _ []*Run) { f.put("runs/report.html", "x"); f.put("chain/5.json", "x") },
		"0 added chain/5.json\n0 added runs/report.html",
	},
	"a folder's manifest removed": {func(f *fixture, r []*Run) { f.remove(r[3].key(manifestName)) }, "3 removed @3/manifest.json"},
	"a folder's manifest altered": {
		func(f *fixture, r []*Run) { f.put(r[4].key(manifestName), string(r[4].data)+"\n") }, "4 altered @4/manifest.json",
	},
	"a folder removed":        {func(f *fixture, r []*Run) { f.remove(f.list(r[4].Manifest.Folder)...) }, "4 removed @4"},
	"a run removed":           {func(f *fixture, r []*Run) { f.removeRun(r[3]) }, "3 removed chain/000003.json"},
	"the first run removed":   {func(f *fixture, r []*Run) { f.removeRun(r[1]) }, "1 removed chain/000001.json"},
	"a link removed":          {func(f *fixture, _ []*Run) { f.remove(chainKey(2)) }, "2 removed chain/000002.json"},
	"the newest link removed": {func(f *fixture, _ []*Run) { f.remove(chainKey(4)) }, "4 removed chain/000004.json"},
	"the newest runs removed, one of them mailed": {
		func(f *fixture, r []*Run) { f.removeRun(r[4]); f.removeRun(r[3]); f.removeRun(r[2]) }, "2 removed chain/000002.json",
	},
	"runs swapped": {
		func(f *fixture, _ []*Run) { f.swap(chainKey(2), chainKey(3)) },
		"2 reordered chain/000002.json\n3 reordered chain/000003.json",
	},
	"a run repeated": {func(f *fixture, r []*Run) { f.put(chainKey(5), string(r[4].data)) }, "5 reordered chain/000005.json"},
	"a folder copied": {
		func(f *fixture, r []*Run) { f.put("runs/20260609T060000Z-copy/manifest.json", string(r[2].data)) },
		"2 added runs/20260609T060000Z-copy",
	},
	"a folder with a manifest of no number": {
		func(f *fixture, r []*Run) {
			f.put("runs/20260609T060000Z-zero/manifest.json", strings.Replace(string(r[2].data), `"number": 2`, `"number": 0`, 1))
		},
		"0 added runs/20260609T060000Z-zero",
	},
	"a file altered with its hash": {
		func(f *fixture, r []*Run) {
			f.put(r[3].key(ReportHTML), "x")
			f.putManifest(r[3], strings.Replace(string(r[3].data), r[3].Manifest.Files[ReportHTML], digestOf([]byte("x")), 1))
		},
		"3 altered chain/000003.json",
	},
	"a manifest cut short": {func(f *fixture, r []*Run) { f.put(chainKey(3), string(r[3].data[:300])) }, "3 altered chain/000003.json"},
	"a manifest that points outside the archive": {
		func(f *fixture, r []*Run) {
			f.put(chainKey(4), strings.Replace(string(r[4].data), `"report.html"`, `"../../../key"`, 1))
		},
		"4 altered chain/000004.json",
	},
	"a receipt moved to another route": {
		func(f *fixture, _ []*Run) { f.put("mail/shop/report-1.json", f.read(f.list(receiptsDir)[0])) }, "2 altered mail/shop/report-1.json",
	},
	"a removal excused by an unsigned record": {
		func(f *fixture, r []*Run) {
			f.remove(f.list(r[1].Manifest.Folder)...)
			f.put("retention/forged.json", string(must(seal(retentionRecord{Runs: []retiredRun{{1, r[1].Digest}}}, nil))(f.t)))
		},
		"0 untrusted retention/forged.json\n1 removed @1",
	},
}

func (f *fixture) fourRuns() []*Run {
	runs := []*Run{nil, f.audit(1, "a"), f.audit(2, "a", "b"), f.audit(3, "b"), f.audit(4)}
	check(f.t, f.AddReceipt(f.t.Context(), receiptFor(runs[2])))
	return runs
}

func TestTamperingIsNamed(t *testing.T) {
	for name, test := range tamperings {
		t.Run(name, func(t *testing.T) {
			onEachStorage(t, func(t *testing.T, f *fixture) {
				runs := f.fourRuns()
				test.change(f, runs)
				want := test.want
				for _, run := range runs[1:] {
					want = strings.ReplaceAll(want, fmt.Sprintf("@%d", run.Manifest.Number), run.Manifest.Folder)
				}
				// None of these needs a key to be seen.
				for _, options := range []VerifyOptions{{PublicKeys: f.keys}, {}} {
					v := must(f.Verify(t.Context(), options))(t)
					if diff := cmp.Diff(strings.Split(want, "\n"), briefly(v.Problems)); diff != "" {
						t.Errorf("%s\n%s", diff, textOf(t, v))
					}
				}
			})
		})
	}
}

func TestAnyChangedByteIsSeen(t *testing.T) {
	f := inFolder(t)
	f.config.RetentionDays = 2
	f.reopen()
	f.fourRuns()
	must(f.Prune(t.Context(), day(4)))(t)
	keys := slices.Concat(f.list(runsDir), f.list(chainDir), f.list(receiptsDir), f.list(retentionDir))
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom(keys).Draw(t, "file")
		original := f.read(key)
		changed := []byte(original)
		changed[rapid.IntRange(0, len(changed)-1).Draw(t, "offset")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		f.put(key, string(changed))
		defer f.put(key, original)
		if len(f.verified().Problems) == 0 {
			t.Fatalf("%s passed as:\n%s", key, changed)
		}
	})
}

func TestAKnownDigestShowsThatTheNewestRunIsGone(t *testing.T) {
	f := inFolder(t)
	newest := f.fourRuns()[4]
	options := VerifyOptions{Digests: []string{"sha256:" + strings.ToUpper(newest.Digest)}}
	if v := must(f.Verify(t.Context(), options))(t); len(v.Problems) > 0 {
		t.Error(textOf(t, v))
	}
	f.removeRun(newest)
	if v := must(f.Verify(t.Context(), options))(t); !strings.Contains(textOf(t, v), "no manifest has the digest "+newest.Digest) {
		t.Error(textOf(t, v))
	}
	_, err := f.Verify(t.Context(), VerifyOptions{Digests: []string{"4f2a"}})
	wantError(t, err, "is no digest")
}

func TestBrowsingACopyIsNoTampering(t *testing.T) {
	f := inFolder(t)
	f.put(f.audit(1).key(".DS_Store"), "x")
	f.put("runs/.DS_Store", "x")
	f.wantIntact()
}

func TestNothingIsNotAnIntactArchive(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		_, err := f.Verify(t.Context(), VerifyOptions{})
		wantError(t, err, "there is no archive here")
	})
}

func TestTheTextOfAVerification(t *testing.T) {
	f := inFolder(t)
	f.audit(1)
	f.fail(2)
	f.fail(3)
	newest := f.audit(5)
	f.put(newest.key("x\nThe archive is intact"), "x")
	want := `Checked  4 runs, 10 files, 0 mail receipts
Newest   run 4, digest ` + newest.Digest + `
Signing  runs 1-4: key ` + keyID(f.keys[0]) + `
Failed   runs 2-3: recorded, with no result
Gap      3 audits missed between run 1 (2026-06-01 06:00 UTC) and run 4 (2026-06-05 06:00 UTC); 2 failed runs in that time
PROBLEM  run 4: ` + newest.Manifest.Folder + `/x\nThe archive is intact: added: the manifest does not list it

The archive is NOT intact: 1 problem.
`
	if diff := cmp.Diff(want, textOf(t, f.verified())); diff != "" {
		t.Error(diff)
	}
}
