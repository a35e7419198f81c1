package auditlog_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/internal/testaudit"
)

var (
	start  = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	secret = auditlog.Name{Resource: "secrets", Namespace: "shop", Name: "db"}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write is a patch of the Secret some minutes after the start. With a UID it has bodies.
func write(user string, minute int, uid string) kube.Content {
	at := start.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339)
	event := kube.Content{
		"auditID": fmt.Sprint(user, minute), "stage": "ResponseComplete", "verb": "patch", "requestURI": "/api/v1/namespaces/shop/secrets/db",
		"user": kube.Content{"username": user}, "userAgent": "kubectl/v1", "responseStatus": kube.Content{"code": int64(200)},
		"objectRef":                kube.Content{"apiVersion": "v1", "resource": "secrets", "namespace": "shop", "name": "db"},
		"requestReceivedTimestamp": at, "stageTimestamp": at,
	}
	if uid != "" {
		event["requestObject"] = []any{kube.Content{"op": "add", "path": "/data/name", "value": "Y2FuYXJ5LXZhbHVl"}}
		event["responseObject"] = stored(uid, minute+1)
	}
	return event
}

func stored(uid string, version int) kube.Content {
	return kube.Content{"apiVersion": "v1", "kind": "Secret", "data": kube.Content{"name": "Y2FuYXJ5LXZhbHVl"}, "metadata": kube.Content{
		"namespace": "shop", "name": "db", "uid": uid, "resourceVersion": fmt.Sprint(version), "creationTimestamp": "2026-01-01T00:00:00Z",
		"annotations": kube.Content{kube.LastAppliedAnnotation: `{"kind":"Secret","stringData":{"name":"canary-value"}}`},
	}}
}

func lines(events ...kube.Content) []byte { return testaudit.Lines(events) }

func cluster(name, uid string, presumed bool) auditlog.Cluster {
	live, _ := kube.NewObject(stored(uid, 1000))
	return auditlog.Cluster{Name: name, Presumed: presumed, Now: start.Add(time.Hour), Live: func(auditlog.Name) *kube.Object { return live }}
}

func read(ctx context.Context, stdin []byte, paths ...string) (*auditlog.Log, error) {
	masker := mask.New(nil)
	return auditlog.Read(ctx, auditlog.Query{
		Paths: paths, Stdin: bytes.NewReader(stdin), Kinds: map[auditlog.Name]string{secret: "Secret"},
		Mask: func(_ auditlog.Name, state kube.Content) { masker.Object(state) },
	})
}

func readOne(t testing.TB, stdin []byte, paths ...string) *auditlog.ClusterLog {
	t.Helper()
	log, err := read(t.Context(), stdin, paths...)
	must(t, err)
	return log.Split([]auditlog.Cluster{cluster("prod", "uid", true)})[0]
}

func usersIn(log *auditlog.ClusterLog) string {
	if log == nil {
		return "no log"
	}
	var users []string
	for _, e := range log.Timeline(secret, nil).Events {
		users = append(users, e.User)
	}
	return strings.Join(users, " ")
}

func TestAFolderIsReadWhateverItsFilesAreCalled(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string][]byte{
		"audit.log":                  lines(write("cat", 3, ""), write("bob", 2, "")),
		"task/stream/000000.gz":      testaudit.Gzip(lines(write("ann", 1, ""), write("bob", 2, ""))),
		"aws-logs-write-test":        []byte("Permission Check Successful"),
		"..2026_03_01/audit.log":     lines(write("hidden", 4, "")),
		"y=2026/m=03/PT1H.json.part": append(lines(write("dan", 5, "")), `{"auditID":"x","ver`...),
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	log := readOne(t, nil, dir, dir)
	if got := log.Coverage; usersIn(log) != "ann bob cat dan" || got.Entries != 5 || got.Unreadable != 1 || got.OtherFiles != 1 {
		t.Errorf("%q, with %+v", usersIn(log), got)
	}
	if len(log.Problems) != 1 || !strings.Contains(log.Problems[0], "PT1H.json.part:2 is unreadable: cut") {
		t.Errorf("problems: %q", log.Problems)
	}
}

func TestWhatIsNoAuditLogIsAnError(t *testing.T) {
	for text, cause := range map[string]string{
		"":                         "give the API server's JSON lines",
		"I0301 10:00:00 started\n": "give the API server's JSON lines",
		`{"kind":"List","items":[{"kind":"Event","apiVersion":"v1","message":"Pulled"}]}`: "give the API server's JSON lines",
		`["{\"auditID\":\"a\"}"]`: "standard input:1 is unreadable",
		"\x1f\x8b\x08":            "cut short",
	} {
		if _, err := read(t.Context(), []byte(text), "-"); !errors.Is(err, auditlog.ErrNoEvents) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := read(t.Context(), nil, filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
}

func TestARunThatEndsLeavesAGapAndNoError(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("the timeout passed"))
	log, err := read(ctx, lines(write("ann", 1, "")), "-")
	must(t, err)
	if problems := log.Split([]auditlog.Cluster{cluster("prod", "uid", true)})[0].Problems; !strings.Contains(fmt.Sprint(problems), "the timeout passed") {
		t.Errorf("problems: %q", problems)
	}
}

func TestHolesAreSilencesThatAreLongForTheLog(t *testing.T) {
	for name, c := range map[string]struct {
		every, silentFrom, silentTo int
		isHole                      bool
	}{
		"a busy log":              {1, 20, 35, true},
		"a short pause":           {1, 20, 25, false},
		"a log of a few writes":   {20, 200, 300, false},
		"which stops for a while": {20, 200, 800, true},
	} {
		var events []kube.Content
		for minute := 0; minute <= 1000; minute += c.every {
			if minute <= c.silentFrom || minute >= c.silentTo {
				events = append(events, write("ann", minute, ""))
			}
		}
		var want []result.Period
		if c.isHole {
			want = []result.Period{{From: start.Add(time.Duration(c.silentFrom) * time.Minute), To: start.Add(time.Duration(c.silentTo) * time.Minute)}}
		}
		log := readOne(t, lines(events...), "-")
		afterGap := slices.ContainsFunc(log.Timeline(secret, nil).Events, func(e *auditlog.Event) bool { return e.AfterGap })
		if got := log.Coverage; !slices.Equal(got.Holes, want) || afterGap != c.isHole || !got.From.Equal(start) || got.To.Sub(start) != 1000*time.Minute {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestEachClusterGetsOnlyItsOwnEntries(t *testing.T) {
	google := func(name string, event kube.Content) []byte {
		entry := testaudit.LogEntry(event)
		kube.Set(entry, name, "resource", "labels", "cluster_name")
		text, _ := json.Marshal(entry)
		return text
	}
	prod, stage := cluster("in-cluster", "p", true), cluster("gke_p_l_stage", "s", false)
	both := []auditlog.Cluster{prod, stage}
	for name, c := range map[string]struct {
		log      []byte
		clusters []auditlog.Cluster
		want     string
	}{
		"no evidence":       {lines(write("ann", 1, "")), both, "ann|no log"},
		"by UID":            {lines(write("ann", 1, "s"), write("bob", 2, "")), both, "no log|ann bob"},
		"by UID and name":   {slices.Concat(google("a", write("ann", 1, "p")), google("stage", write("bob", 2, ""))), both, "ann|bob"},
		"a project's log":   {slices.Concat(google("a", write("ann", 1, "x")), google("b", write("bob", 2, "p"))), both[:1], "bob"},
		"nothing tells":     {slices.Concat(google("a", write("ann", 1, "")), google("b", write("bob", 2, ""))), both[:1], "several clusters (a, b)"},
		"another cluster's": {lines(write("ann", 5, "x")), both[:1], "of another cluster"},
		"two in one file":   {lines(write("ann", 5, "p"), write("bob", 6, "s")), both, "of another cluster"},
	} {
		log, err := read(t.Context(), c.log, "-")
		must(t, err)
		var users, problems []string
		for _, part := range log.Split(c.clusters) {
			if users = append(users, usersIn(part)); part != nil {
				problems = append(problems, part.Problems...)
			}
		}
		refused := users[0] == "" && strings.Contains(fmt.Sprint(problems), c.want)
		if got := strings.Join(users, "|"); got != c.want && !refused {
			t.Errorf("%s: %q, with the problems %q", name, got, problems)
		}
	}
}

func TestADryRunThatGKEDoesNotMarkIsLeftOut(t *testing.T) {
	dryRun := write("bob", 2, "uid")
	dryRun["responseObject"] = stored("uid", 2)
	kube.Set(dryRun, "b3RoZXI=", "responseObject", "data", "other")
	var log []byte
	for _, event := range []kube.Content{write("ann", 1, "uid"), dryRun} {
		text, _ := json.Marshal(testaudit.LogEntry(event))
		log = append(log, text...)
	}
	if users := usersIn(readOne(t, log, "-")); users != "ann" {
		t.Error(users)
	}
}

func TestAPatchJustAfterAnUnloggedCreationIsNotTakenForIt(t *testing.T) {
	patch, earlier := write("ann", 1, "uid"), write("bob", 0, "")
	patch["requestReceivedTimestamp"], patch["stageTimestamp"] = "2026-01-01T00:00:00.6Z", "2026-01-01T00:00:00.7Z"
	earlier["requestReceivedTimestamp"], earlier["stageTimestamp"] = "2025-12-31T23:59:00Z", "2025-12-31T23:59:00Z"
	kube.Set(earlier, "other", "objectRef", "name")
	earlier["requestURI"] = "/api/v1/namespaces/shop/secrets/other"
	for want, events := range map[auditlog.Action][]kube.Content{auditlog.Write: {patch}, auditlog.Create: {earlier, patch}} {
		var log []byte
		for _, event := range events {
			text, _ := json.Marshal(testaudit.LogEntry(event))
			log = append(append(log, text...), '\n')
		}
		if got := readOne(t, log, "-").Timeline(secret, nil).Events; len(got) != 1 || got[0].Action != want {
			t.Errorf("a log of %d events gives %+v, want the action %v", len(events), got, want)
		}
	}
}

// FuzzRead holds that no log makes it panic, and that no part of a log brings a Secret's value into a timeline.
func FuzzRead(f *testing.F) {
	for _, e := range testaudit.Exports() {
		f.Add(e.Wrap(lines(write("ann", 1, "uid"), write("bob", 2, ""))), uint16(700))
	}
	whole := lines(write("ann", 1, "uid"))
	f.Fuzz(func(t *testing.T, text []byte, cut uint16) {
		if log, err := read(t.Context(), text, "-"); err == nil {
			must(t, json.NewEncoder(io.Discard).Encode(log.Split([]auditlog.Cluster{cluster("prod", "uid", true)})[0].Timeline(secret, nil)))
		}
		log := readOne(t, slices.Concat(whole[:int(cut)%len(whole)], []byte("\n"), lines(write("bob", 2, "uid"))), "-")
		kept, err := json.Marshal([]any{log.Timeline(secret, nil), log.Problems})
		if err != nil || bytes.Contains(kept, []byte("canary")) || bytes.Contains(kept, []byte("Y2FuYXJ5")) || !bytes.Contains(kept, []byte("masked-")) {
			t.Errorf("%s, %v", kept, err)
		}
	})
}
