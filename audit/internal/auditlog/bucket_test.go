//go:build conformance

package auditlog_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/internal/store"
	"github.com/driftaudit/driftaudit/internal/testaudit"
	"github.com/driftaudit/driftaudit/internal/tests3"
)

func TestABucketIsReadByPrefixOrByObject(t *testing.T) {
	defer tests3.Stop()
	address := tests3.Shared(t).URL()
	location, err := store.Parse(address)
	must(t, err)
	bucket, err := location.Open(t.Context())
	must(t, err)
	for minute, user := range []string{"ann", "bob"} {
		must(t, bucket.Create(t.Context(), "logs/"+user+".gz", store.Bytes(testaudit.Gzip(lines(write(user, minute, ""))))))
	}
	at := func(key string) string { return strings.Replace(address, "?", key+"?", 1) }
	root := strings.Replace(address, location.Path, "", 1)
	for path, want := range map[string]string{root: "ann bob", at(""): "ann bob", at("/logs/"): "ann bob", at("/logs/bob.gz"): "bob"} {
		if log := readOne(t, nil, path); usersIn(log) != want || strings.Contains(log.Coverage.Sources[0], "?") {
			t.Errorf("%s gave %q, with %+v and %q", path, usersIn(log), log.Coverage, log.Problems)
		}
	}
	if _, err := read(t.Context(), nil, at("/log")); !errors.Is(err, auditlog.ErrNoEvents) {
		t.Errorf("an empty prefix: %v", err)
	}
	if sample, err := auditlog.Probe(t.Context(), address, nil); err != nil || sample.Files != 2 || sample.Writes != 2 {
		t.Errorf("the probe gave %+v and %v", sample, err)
	}
}
