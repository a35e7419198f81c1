package archive

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/internal/store"
)

func (f *fixture) parts(runID string, count int) *Parts {
	return must(OpenParts(f.t.Context(), PartsOptions{Location: f.config.Location, RunID: runID, Count: count}))(f.t)
}

func contents(t *testing.T, parts []Part) (texts []string) {
	t.Helper()
	for _, part := range parts {
		check(t, part.Read(t.Context(), func(r io.Reader) error {
			data, err := io.ReadAll(r)
			texts = append(texts, string(data))
			return err
		}))
	}
	return texts
}

func putText(ctx context.Context, parts *Parts, index int, text string) error {
	return parts.Put(ctx, index, store.Bytes([]byte(text)))
}

func TestShardsMeetInTheArchive(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		ctx, parts := t.Context(), f.parts("job-1", 3)
		f.audit(1)
		check(t, putText(ctx, f.parts("job-10", 3), 1, "another run's"))
		f.put("parts/job-0/20200101T000000Z-000000000-shard-0-of-2", "abandoned")
		check(t, putText(ctx, parts, 2, "two, cut short"))
		check(t, putText(ctx, parts, 2, "two"))
		check(t, putText(ctx, parts, 0, "zero"))
		wantError(t, parts.Put(ctx, 1, func(w io.Writer) error { return errors.Join(store.Bytes([]byte("o"))(w), io.ErrClosedPipe) }), "shard 1")

		stopped, stop := context.WithCancel(ctx)
		stop()
		for _, early := range [][]Part{must(parts.Wait(ctx, time.Now().Add(60*time.Millisecond)))(t), must(parts.Wait(stopped, time.Now().Add(time.Hour)))(t)} {
			if got := contents(t, early); !slices.Equal(got, []string{"zero", "two"}) {
				t.Errorf("with a shard missing, Wait gave %q", got)
			}
		}

		var late errgroup.Group
		late.Go(func() error { return errors.Join(sleep(ctx, 80*time.Millisecond), putText(ctx, parts, 1, "one")) })
		all := must(f.parts("job-1", 0).Wait(ctx, time.Now().Add(time.Minute)))(t)
		check(t, late.Wait())
		if got := contents(t, all); !slices.Equal(got, []string{"zero", "one", "two"}) {
			t.Fatalf("Wait gave %q", got)
		}

		run := must(f.Add(ctx, Entry{Failure: io.EOF, Files: []File{all[0].File(ctx), all[1].File(ctx), all[2].File(ctx)}}))(t)
		if names := run.InputFiles(); len(names) != 3 || f.read(run.key(names[1])) != "one" {
			t.Errorf("the run has the inputs %q", names)
		}
		if v := f.wantIntact(); len(v.Notes) > 0 {
			t.Error(textOf(t, v))
		}
		check(t, parts.Remove(ctx))
		if left := f.list(partsDir); !slices.Equal(left, f.list("parts/job-10")) || len(left) != 1 {
			t.Errorf("Remove left %q, want only the other run's", left)
		}
	})
}

func TestPartsThatDoNotBelongTogether(t *testing.T) {
	f := inFolder(t)
	check(t, putText(t.Context(), f.parts("job", 2), 0, "x"))
	_, err := f.parts("job", 3).Wait(t.Context(), time.Now())
	wantError(t, err, "give each run an id of its own")
	wantError(t, putText(t.Context(), f.parts("job", 2), 2, "x"), "no shard 2 among 2")
	_, err = OpenParts(t.Context(), PartsOptions{Location: f.config.Location, RunID: "../runs"})
	wantError(t, err, "is no run id")
}
