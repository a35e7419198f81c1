package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func googleOn(t *testing.T, serve http.HandlerFunc) Store {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	t.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	location, err := Parse("gs://evidence/prod?grpc=true")
	if err != nil {
		t.Fatal(err)
	}
	opened, err := location.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func TestGoogleGoesOnWithADownloadThatWasCut(t *testing.T) {
	const content = "the start, and the rest"
	s := googleOn(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Goog-Generation", "7")
		if r.URL.Query().Get("generation") != "7" {
			startDownload(w)
			panic(http.ErrAbortHandler)
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	})
	reader, err := s.Open(t.Context(), "runs/a")
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if got, err := io.ReadAll(reader); err != nil || string(got) != content {
		t.Errorf("read %q and %v", got, err)
	}
}

func TestGoogleListsEveryPageThoughItIsBusy(t *testing.T) {
	var requests atomic.Int32
	s := googleOn(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case requests.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case query.Get("pageToken") == "":
			fmt.Fprintf(w, `{"items": [{"name": "%sa"}], "nextPageToken": "2"}`, query.Get("prefix"))
		default:
			fmt.Fprint(w, `{"items": [{"name": "prod/runs/b"}]}`)
		}
	})
	if keys, err := s.List(t.Context(), "runs"); err != nil || !slices.Equal(keys, []string{"runs/a", "runs/b"}) {
		t.Errorf("listed %v and %v", keys, err)
	}
}

func TestGoogleNeverReplacesAnObjectOrStoresAPartOfOne(t *testing.T) {
	var uploads atomic.Int32
	s := googleOn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("ifGenerationMatch") != "0" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		uploads.Add(1)
		w.WriteHeader(http.StatusPreconditionFailed)
	})
	if err := s.Create(t.Context(), "runs/a", Bytes([]byte("a"))); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a taken key gave %v", err)
	}
	broken := errors.New("broken")
	err := s.Create(t.Context(), "runs/b.json", func(w io.Writer) error { return errors.Join(Bytes([]byte("half"))(w), broken) })
	if !errors.Is(err, broken) || uploads.Load() != 1 {
		t.Errorf("a failed write gave %v, with %d uploads in all", err, uploads.Load())
	}
	if _, err := s.Open(t.Context(), "runs/b.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing key gave %v", err)
	}
}
