package archive

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/driftaudit/driftaudit/internal/store"
	"github.com/driftaudit/driftaudit/internal/tests3"
)

// behindProxy gives an archive in S3 whose requests go through intercept.
func behindProxy(t *testing.T, intercept func(w http.ResponseWriter, r *http.Request, s3 http.Handler)) *fixture {
	t.Helper()
	server := tests3.Shared(t)
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(server.Endpoint))(t))
	forward.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, forward) }))
	t.Cleanup(proxy.Close)
	return newFixture(t, strings.Replace(server.URL(), url.QueryEscape(server.Endpoint), url.QueryEscape(proxy.URL), 1))
}

func TestOnlyProbesDeleteAndNothingOverwrites(t *testing.T) {
	f := behindProxy(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodPut && r.Header.Get("If-None-Match") == "*" {
			s3.ServeHTTP(w, r)
			return
		}
		if !strings.Contains(r.URL.Path, "/tmp/probe-") {
			t.Errorf("a write-once bucket got %s %s", r.Method, r.URL.Path)
		}
		w.WriteHeader(http.StatusForbidden)
	})
	check(t, f.Probe(t.Context()))
	check(t, wholeJob(t.Context(), f.Archive, 1))
	f.fail(2)
	check(t, wholeJob(t.Context(), f.Archive, 3))
	if v := f.wantIntact(); v.Runs != 3 || v.Receipts != 2 || len(v.Notes) > 0 {
		t.Errorf("Verify says:\n%s", textOf(t, v))
	}
}

func TestABucketWithObjectLock(t *testing.T) {
	server, bucket := tests3.Shared(t), aws.String("locked-"+randomSuffix())
	must(server.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket, ObjectLockEnabledForBucket: aws.Bool(true)}))(t)
	must(server.Client.PutObjectLockConfiguration(t.Context(), &s3.PutObjectLockConfigurationInput{
		Bucket: bucket,
		ObjectLockConfiguration: &types.ObjectLockConfiguration{
			ObjectLockEnabled: types.ObjectLockEnabledEnabled,
			Rule:              &types.ObjectLockRule{DefaultRetention: &types.DefaultRetention{Mode: types.ObjectLockRetentionModeCompliance, Days: aws.Int32(1)}},
		},
	}))(t)
	f := newFixture(t, tests3.URL(server.Endpoint, *bucket))
	check(t, f.Probe(t.Context()))
	check(t, wholeJob(t.Context(), f.Archive, 1))
	check(t, wholeJob(t.Context(), f.Archive, 2))
	if v := f.wantIntact(); v.Runs != 2 || v.Receipts != 2 {
		t.Errorf("Verify says:\n%s", textOf(t, v))
	}
}

func TestAWriteWhoseAnswerIsLostCountsOnce(t *testing.T) {
	var answered sync.Map
	f := behindProxy(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		chosen := r.Method == http.MethodPut && (strings.Contains(r.URL.Path, "/chain/") || strings.HasSuffix(r.URL.Path, ReportJSON))
		if _, again := answered.LoadOrStore(r.Method+r.URL.Path, true); again || !chosen {
			s3.ServeHTTP(w, r)
			return
		}
		s3.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	f.audit(1)
	if v := f.wantIntact(); v.Runs != 1 || len(v.Notes) > 0 {
		t.Errorf("Verify says:\n%s", textOf(t, v))
	}
}

func TestStorageThatCannotBeReadIsAnErrorAndNotAVerdict(t *testing.T) {
	var forbidden sync.Map
	f := behindProxy(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if _, on := forbidden.Load(ReportJSON); on && strings.HasSuffix(r.URL.Path, ReportJSON) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		s3.ServeHTTP(w, r)
	})
	f.audit(1)
	forbidden.Store(ReportJSON, true)
	_, err := f.Verify(t.Context(), VerifyOptions{})
	wantError(t, err, "403")
	_, _, err = f.Baseline(t.Context())
	wantError(t, err, "403")
}

func TestAListIsWholeOrAnError(t *testing.T) {
	var cutting atomic.Bool
	f := behindProxy(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
		if cutting.Load() && r.URL.Query().Has("continuation-token") {
			panic(http.ErrAbortHandler)
		}
		s3.ServeHTTP(w, r)
	})
	moreThanAPage := make([]string, 1001)
	for i := range moreThanAPage {
		moreThanAPage[i] = fmt.Sprintf("runs/%04d", i)
		check(t, f.store.Create(t.Context(), moreThanAPage[i], store.Bytes(nil)))
	}
	if listed := f.list("runs"); !slices.Equal(listed, moreThanAPage) {
		t.Errorf("listed %d of %d keys", len(listed), len(moreThanAPage))
	}
	cutting.Store(true)
	_, err := f.store.List(t.Context(), "runs")
	wantError(t, err, "EOF")
}

func TestAnUnknownParameterIsNamedWithoutItsValue(t *testing.T) {
	_, err := Open(t.Context(), Config{Location: tests3.Shared(t).URL() + "&token=hunter2"}, nil)
	if wantError(t, err, `unknown query parameter "token"`); err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v shows the value", err)
	}
}

func TestProbe(t *testing.T) {
	onEachStorage(t, func(t *testing.T, f *fixture) {
		check(t, f.Probe(t.Context()))
		if left := f.list("tmp"); len(left) > 0 {
			t.Errorf("it left %q", left)
		}
	})
	t.Run("no such bucket", func(t *testing.T) {
		f := newFixture(t, tests3.URL(tests3.Shared(t).Endpoint, "absent"))
		wantError(t, f.Probe(t.Context()), "cannot list s3://absent/")
		_, _, err := f.Baseline(t.Context())
		wantError(t, err, "NoSuchBucket")
	})
	t.Run("a server that ignores the condition", func(t *testing.T) {
		f := behindProxy(t, func(w http.ResponseWriter, r *http.Request, s3 http.Handler) {
			if r.Method != http.MethodPut {
				s3.ServeHTTP(w, r)
				return
			}
			s3.ServeHTTP(httptest.NewRecorder(), r)
		})
		wantError(t, f.Probe(t.Context()), "conditional writes")
	})
	t.Run("a file in the folder's place", func(t *testing.T) {
		f := inFolder(t)
		f.config.Location = f.publicFile
		f.reopen()
		_, err := f.Add(t.Context(), Entry{Failure: errors.ErrUnsupported})
		wantError(t, err, "where a folder is needed")
		wantError(t, f.Probe(t.Context()), "where a folder is needed")
	})
}
