package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
)

const signature = "planted-signature"

// brokenCloud cuts every connection, but for the buckets that name another fault.
func brokenCloud() http.HandlerFunc {
	var downloads atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.Contains(r.URL.Path, "/refusing"):
			w.Header().Set("X-Ms-Error-Code", "AuthenticationFailed")
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, "<Error><Detail>"+signature+" did not match</Detail></Error>")
			return
		case strings.Contains(r.URL.Path, "/halfway") && downloads.Add(1) == 1:
			startDownload(w)
		case strings.Contains(r.URL.Path, "/silent-midway"):
			startDownload(w)
			<-r.Context().Done()
		case strings.Contains(r.URL.Path, "/silent"):
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}

func startDownload(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "100")
	w.Header().Set("Last-Modified", "Tue, 01 Jan 2030 00:00:00 GMT")
	_, _ = io.WriteString(w, "the start")
	_ = http.NewResponseController(w).Flush()
}

// The drivers read their variables once in a process, so one test has all the cases.
func TestACloudThatFailsGivesAnErrorWithoutCredentials(t *testing.T) {
	server := httptest.NewServer(brokenCloud())
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": signature, "AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": "1",
		"STORAGE_EMULATOR_HOST": host, "GCE_METADATA_HOST": host,
		"AZURE_STORAGE_ACCOUNT": "account", "AZURE_STORAGE_KEY": "", "AZURE_STORAGE_SAS_TOKEN": "sv=2022-11-02&sig=" + signature,
		"AZURE_STORAGE_DOMAIN": host, "AZURE_STORAGE_PROTOCOL": "http", "AZURE_STORAGE_IS_LOCAL_EMULATOR": "true",
	} {
		t.Setenv(name, value)
	}
	type attempt struct {
		name string
		want string
		err  chan error
	}
	// The clients pause between retries, so all are started before any is awaited.
	var attempts []attempt
	start := func(location, operation, want string) {
		parsed, err := Parse(location)
		if err != nil {
			t.Fatal(err)
		}
		opened, err := parsed.Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(location, "://silent") {
			opened = bucket{opened.(bucket).blobs, time.Second}
		}
		a := attempt{parsed.String() + " " + operation, want, make(chan error, 1)}
		go func() { a.err <- operations[operation](t.Context(), opened) }()
		attempts = append(attempts, a)
	}
	for _, cloud := range []string{"s3://NAME?region=x&use_path_style=true&endpoint=" + server.URL, "gs://NAME", "azblob://NAME"} {
		named := func(name string) string { return strings.Replace(cloud, "NAME", name, 1) }
		for operation := range operations {
			start(named("cut"), operation, host)
		}
		for _, operation := range []string{"list", "read", "delete"} {
			start(named("silent"), operation, "did not answer for 1s")
		}
		start(named("silent-midway"), "read", "did not answer for 1s")
	}
	for operation := range operations {
		start("azblob://refusing", operation, "403 Forbidden (AuthenticationFailed)")
	}
	start("azblob://halfway", "read", "EOF")

	for _, a := range attempts {
		switch err := <-a.err; {
		case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist):
			t.Errorf("%s gave %v, which passes for an answer", a.name, err)
		case strings.Contains(err.Error(), signature), strings.Contains(err.Error(), "\n"), !strings.Contains(err.Error(), a.want):
			t.Errorf("%s gave %q, want one line with %q and no credential", a.name, err, a.want)
		}
	}
}

var operations = map[string]func(context.Context, Store) error{
	"list": func(ctx context.Context, s Store) error {
		_, err := s.List(ctx, "runs")
		return err
	},
	"read": func(ctx context.Context, s Store) error {
		reader, err := s.Open(ctx, "runs/a")
		if err != nil {
			return err
		}
		// As when a parser gives up and the rest is hashed: the second reader must get the cause too.
		_, _ = io.ReadAll(reader)
		_, err = io.ReadAll(reader)
		// Google's client repeats the watchdog's cancellation when it is closed.
		if closeErr := reader.Close(); !errors.Is(closeErr, context.Canceled) {
			return errors.Join(err, closeErr)
		}
		return err
	},
	"create": func(ctx context.Context, s Store) error { return s.Create(ctx, "runs/a", Bytes([]byte("a"))) },
	"delete": func(ctx context.Context, s Store) error { return s.Delete(ctx, "runs/a") },
}

// unresolved is a driver that answers a failed lookup as Azure's does.
type unresolved struct{ driver.Bucket }

var errLookup = &net.DNSError{Err: "no such host", IsNotFound: true}

func (unresolved) NewRangeReader(context.Context, string, int64, int64, *driver.ReaderOptions) (driver.Reader, error) {
	return nil, errLookup
}
func (unresolved) Delete(context.Context, string, *driver.DeleteOptions) error { return errLookup }
func (unresolved) ErrorCode(error) gcerrors.ErrorCode                          { return gcerrors.NotFound }

func TestANameThatDoesNotResolveIsNoMissingFile(t *testing.T) {
	for _, operation := range []string{"read", "delete"} {
		if err := operations[operation](t.Context(), bucket{blob.NewBucket(unresolved{}), silenceLimit}); !errors.Is(err, errLookup) {
			t.Errorf("%s gave %v, want the failed lookup", operation, err)
		}
	}
}

func TestTimeBetweenStepsIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, watch := bucket{silenceLimit: silenceLimit}.watch(t.Context())
		defer watch.cancel()
		for step := range 3 {
			err := watch.await(func() error {
				time.Sleep(silenceLimit - time.Second)
				return ctx.Err()
			})
			if err != nil {
				t.Fatalf("step %d of a slow download gave %v", step, err)
			}
			time.Sleep(2 * silenceLimit)
		}
	})
}
