package audit_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func gather(t *testing.T, options audit.Options) *audit.Inputs {
	t.Helper()
	inputs, err := audit.Gather(t.Context(), options)
	must(t, err)
	var stored bytes.Buffer
	must(t, inputs.Write(&stored))
	inputs, err = audit.ReadInputs(&stored)
	must(t, err)
	return inputs
}

func judge(t *testing.T, shards ...*audit.Inputs) *result.Result {
	t.Helper()
	res, err := audit.Judge(func(yield func(*audit.Inputs, error) bool) {
		for _, shard := range shards {
			if !yield(shard, nil) {
				return
			}
		}
	})
	must(t, err)
	return res
}

func assertSameResult(t *testing.T, want, got *result.Result) {
	t.Helper()
	// A chart that makes a random password gives another one in each run.
	random := cmpopts.IgnoreSliceElements(func(f result.Finding) bool { return f.Check == "unstable-render" })
	if difference := gocmp.Diff(want, got, random); difference != "" || len(want.Findings) != len(got.Findings) {
		t.Errorf("%d findings, want %d: %s", len(got.Findings), len(want.Findings), difference)
	}
}

func TestStoredInputsGiveTheSameResult(t *testing.T) {
	for _, name := range recordings {
		assertSameResult(t, auditOf(t, name), judge(t, gather(t, openRecording(t, name).options())))
	}
}

func TestJudgingLeavesTheInputsAsTheyWere(t *testing.T) {
	inputs := gather(t, openRecording(t, shapes3).options())
	before := testapp.Fingerprint(inputs)
	first := judge(t, inputs)
	if testapp.Fingerprint(inputs) != before {
		t.Error("judging changed the inputs")
	}
	if difference := gocmp.Diff(first, judge(t, inputs)); difference != "" {
		t.Errorf("judging again gives another result: %s", difference)
	}
}

func TestShardsGiveTheSameResultAsOneRun(t *testing.T) {
	for _, name := range recordings {
		options := openRecording(t, name).options()
		var shards []*audit.Inputs
		for index := range 3 {
			options.Shard = audit.Shard{Index: 2 - index, Count: 3}
			shards = append(shards, gather(t, options))
		}
		assertSameResult(t, auditOf(t, name), judge(t, shards...))

		incomplete := judge(t, shards[:2]...)
		missing := slices.DeleteFunc(slices.Clone(incomplete.Applications), func(app result.Application) bool {
			return app.Coverage != result.Failed || !strings.Contains(app.Reason, "shard 0 of 3")
		})
		if len(missing) < 10 || len(incomplete.Gaps) < len(missing) || len(incomplete.Applications) != len(auditOf(t, name).Applications) {
			t.Errorf("without shard 0: %d Applications, %d failed for it, %d gaps", len(incomplete.Applications), len(missing), len(incomplete.Gaps))
		}
	}
}

func TestDamagedInputsAreRefused(t *testing.T) {
	inputs, err := audit.Gather(t.Context(), selecting(openRecording(t, recording.ArgoCD3), "ledger"))
	must(t, err)
	var stored bytes.Buffer
	must(t, inputs.Write(&stored))
	compress := func(text string) []byte {
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, err := writer.Write([]byte(text))
		must(t, errors.Join(err, writer.Close()))
		return compressed.Bytes()
	}
	for want, content := range map[string][]byte{
		"unexpected EOF":   stored.Bytes()[:stored.Len()-4],
		"something else":   compress(`{"kind": "List"}`),
		"newer driftaudit": compress(`{"format": "driftaudit-inputs", "version": 99}`),
	} {
		if _, err := audit.ReadInputs(bytes.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func selecting(r *recorded, applications ...string) audit.Options {
	options := r.options()
	options.Policy.Select.Applications = applications
	return options
}
