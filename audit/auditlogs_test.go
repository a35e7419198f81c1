package audit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testaudit"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// withAuditLog is the recording that has its API server's log.
const withAuditLog = "testdata/who"

const (
	oncall, dba, contractor = "oncall@example.com", "dba@example.com", "contractor@example.com"
	deployer                = "system:serviceaccount:ci:deployer"
)

// named is what the whole log gives, by Application.
var named = map[string]string{
	"gateway": oncall + " certain", "orders": dba + " certain", "invoices": contractor + " certain", "thumbnails": deployer + " certain",
	"accounts": dba + " likely", "careless": dba + " certain", "events-queue": contractor + " likely", "exports": contractor + " certain",
	"checkout": oncall + " certain, undone by self-heal", "payroll": contractor + " certain, undone by hand",
	"firewall": oncall + " certain, undone by self-heal",
}

func recordedLog(t *testing.T) []byte {
	t.Helper()
	log, err := textfile.ReadFile(filepath.Join(withAuditLog, "audit.log.gz"))
	must(t, err)
	return log
}

func loggedOptions(t *testing.T) audit.Options {
	t.Helper()
	options := openRecording(t, withAuditLog).options()
	options.AuditLogs.Paths = []string{filepath.Join(withAuditLog, "audit.log.gz")}
	return options
}

func (r *recorded) withLog(log []byte) audit.Options {
	options := r.options()
	options.Access.Stdin, options.AuditLogs.Paths = bytes.NewReader(log), []string{"-"}
	return options
}

// whoIn says for each Application whom its findings above info name, or why nobody.
func whoIn(res *result.Result) map[string]string {
	who := map[string]string{}
	for _, finding := range res.Findings {
		var words []string
		for _, actor := range finding.Actors {
			words = append(words, fmt.Sprint(actor.User, " ", actor.Confidence))
		}
		if finding.Doubt != nil {
			words = append(words, string(finding.Doubt.Reason))
		}
		if finding.Event != nil {
			words = append(words, "undone by "+string(finding.Event.UndoneBy))
		}
		if app := filepath.Base(string(finding.Application)); finding.Severity != result.Info {
			who[app] = strings.TrimPrefix(who[app]+"; "+strings.Join(words, ", "), "; ")
		}
	}
	return who
}

// assertWho takes what differs from the whole log's answers. "-" stands for no finding.
func assertWho(t *testing.T, res *result.Result, differing map[string]string) {
	t.Helper()
	want := maps.Clone(named)
	maps.Copy(want, differing)
	maps.DeleteFunc(want, func(_, who string) bool { return who == "-" })
	if diff := cmp.Diff(want, whoIn(res)); diff != "" {
		t.Error(diff)
	}
}

func TestEveryExportNamesTheSamePeople(t *testing.T) {
	r, log := openRecording(t, withAuditLog), recordedLog(t)
	for _, export := range testaudit.Exports() {
		t.Run(export.Name, func(t *testing.T) {
			t.Parallel()
			res := run(t, r.withLog(export.Wrap(log)))
			assertWho(t, res, nil)
			if actor := findingsOf(res, "argocd/exports")[0].Actors[0]; (actor.Impersonated == "admin") == export.NoImpersonation || len(res.Gaps) > 0 {
				t.Errorf("%+v, with the gaps %v", actor, res.Gaps)
			}
		})
	}
}

func isWrite(event kube.Content, user, name string) bool {
	return kube.String(event, "user", "username") == user && kube.String(event, "objectRef", "name") == name && event["verb"] != "get"
}

// copyOf gives the same request by another user, at another time of the same minute.
func copyOf(event kube.Content, user, seconds string) kube.Content {
	at := "2026-12-29T03:37:" + seconds + "Z"
	event = maps.Clone(event)
	maps.Copy(event, kube.Content{"auditID": user + at, "user": kube.Content{"username": user}, "requestReceivedTimestamp": at, "stageTimestamp": at})
	return event
}

func TestALogThatSaysLessNamesFewerAndNobodyWrong(t *testing.T) {
	r, log := openRecording(t, withAuditLog), recordedLog(t)
	one := func(event kube.Content, keep bool) []kube.Content {
		if !keep {
			return nil
		}
		return []kube.Content{event}
	}
	for name, c := range map[string]struct {
		rewrite func(event kube.Content) []kube.Content
		want    map[string]string
	}{
		"no bodies": {func(event kube.Content) []kube.Content {
			delete(event, "requestObject")
			delete(event, "responseObject")
			return one(event, true)
		}, map[string]string{
			"gateway": oncall + " likely", "orders": dba + " likely", "invoices": contractor + " likely", "thumbnails": deployer + " likely",
			"careless": dba + " likely", "exports": contractor + " likely", "checkout": oncall + " likely, undone by self-heal", "payroll": "-",
		}},
		"it starts with the edits": {func(event kube.Content) []kube.Content {
			return one(event, kube.String(event, "stageTimestamp") > "2026-12-29T03:37:16")
		}, map[string]string{
			"gateway": "before-log", "invoices": contractor + " likely", "thumbnails": "before-log", "events-queue": "before-log",
			"exports": contractor + " likely", "checkout": oncall + " likely, undone by self-heal", "payroll": contractor + " likely, undone by hand",
		}},
		"it starts after them": {func(event kube.Content) []kube.Content {
			return one(event, kube.String(event, "stageTimestamp") > "2026-12-29T03:37:51")
		}, map[string]string{
			"gateway": "before-log", "orders": "before-log", "invoices": "before-log", "thumbnails": "before-log", "accounts": "before-log",
			"careless": "before-log", "events-queue": "before-log", "exports": "before-log", "checkout": "-", "payroll": "-", "firewall": "-",
		}},
		"one user's requests went to another API server": {func(event kube.Content) []kube.Content {
			return one(event, kube.String(event, "user", "username") != dba)
		}, map[string]string{"orders": "not-in-log", "accounts": "not-in-log", "careless": "not-in-log"}},
		"two people write in one second": {func(event kube.Content) []kube.Content {
			if isWrite(event, dba, "accounts") {
				return []kube.Content{event, copyOf(event, oncall, "23.9")}
			}
			return one(event, true)
		}, map[string]string{"accounts": "several-fit"}},
		"a later write with the same tool changes nothing": {func(event kube.Content) []kube.Content {
			if isWrite(event, dba, "accounts") || isWrite(event, contractor, "exports") {
				return []kube.Content{event, copyOf(event, oncall, "45.0")}
			}
			return one(event, true)
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var events []kube.Content
			for _, event := range testaudit.Events(log) {
				events = append(events, c.rewrite(event)...)
			}
			assertWho(t, run(t, r.withLog(testaudit.Lines(events))), c.want)
		})
	}
}

func TestCutEntriesAreGaps(t *testing.T) {
	var log []byte
	for _, event := range testaudit.Events(recordedLog(t)) {
		record := testaudit.AzureRecord(event)
		if isWrite(event, dba, "orders") {
			kube.Set(record, kube.String(record, "properties", "log")[:2000], "properties", "log")
		}
		line, _ := json.Marshal(record)
		log = append(append(log, line...), '\n')
	}
	res := run(t, openRecording(t, withAuditLog).withLog(log))
	assertWho(t, res, map[string]string{"orders": dba + " likely"})
	if coverage := res.Run.AuditLogs[0]; coverage.Unreadable != 1 || len(res.Gaps) != 1 || !strings.Contains(res.Gaps[0].Reason, "standard input:") {
		t.Errorf("%+v, with the gaps %v", coverage, res.Gaps)
	}
	assertCoverage(t, res, "argocd/orders", result.Audited, "")
}

func TestARequestOfArgoCDsServerNamesThePersonOfItsOperation(t *testing.T) {
	const server = "system:serviceaccount:argocd:argocd-server"
	r, events := openRecording(t, withAuditLog), testaudit.Events(recordedLog(t))
	for _, event := range events {
		if isWrite(event, oncall, "gateway") || isWrite(event, dba, "orders") {
			kube.Set(event, server, "user", "username")
		}
	}
	for _, app := range []string{"gateway", "orders"} {
		r.editOne(t, "Application", app, func(content kube.Content) {
			kube.Set(content, "2026-12-29T03:37:17Z", "status", "operationState", "startedAt")
			kube.Set(content, kube.Content{"username": "lead@example.com"}, "status", "operationState", "operation", "initiatedBy")
		})
	}
	res := run(t, r.withLog(testaudit.Lines(events)))
	assertWho(t, res, map[string]string{"gateway": "lead@example.com likely", "orders": server + " certain"})
	if through := findingsOf(res, "argocd/gateway")[0].Actors[0].Through; through != server {
		t.Errorf("through %q", through)
	}
}

func TestStoredInputsHoldOnlyUsedEventsAndGiveTheSameAnswer(t *testing.T) {
	options := loggedOptions(t)
	options.AuditLogs.Pseudonyms = true
	inputs, err := audit.Gather(t.Context(), options)
	must(t, err)
	var stored bytes.Buffer
	must(t, inputs.Write(&stored))
	unzipped, err := gzip.NewReader(bytes.NewReader(stored.Bytes()))
	must(t, err)
	text, err := io.ReadAll(unzipped)
	must(t, err)
	for _, unwanted := range []string{"canary-", "Y2FuYXJ5L", "@example.com", `"user":"admin"`} {
		if bytes.Contains(text, []byte(unwanted)) {
			t.Errorf("the inputs hold %s", unwanted)
		}
	}
	if events := bytes.Count(text, []byte(`"action":"`)); events == 0 || events > 60 {
		t.Errorf("the inputs hold %d of the log's 814 events", events)
	}
	read, err := audit.ReadInputs(&stored)
	must(t, err)
	first, err := inputs.Judge()
	must(t, err)
	again, err := read.Judge()
	must(t, err)
	if diff := cmp.Diff(first, again); diff != "" {
		t.Error(diff)
	}
	if who := whoIn(again); !strings.HasPrefix(who["orders"], "person-") || who["orders"] != who["careless"] || who["orders"] == who["gateway"] {
		t.Errorf("pseudonyms: %v", who)
	}
}

func TestShardsEachReadTheLog(t *testing.T) {
	options := loggedOptions(t)
	var shards []*audit.Inputs
	for index := range 2 {
		options.Shard = audit.Shard{Index: index, Count: 2}
		shards = append(shards, gather(t, options))
	}
	res := judge(t, shards...)
	if assertWho(t, res, nil); len(res.Run.AuditLogs) != 1 {
		t.Errorf("%+v", res.Run.AuditLogs)
	}
}

func TestALogChangesNoLastingFindingsID(t *testing.T) {
	options := loggedOptions(t)
	lasting := func() (ids []string) {
		for _, finding := range run(t, options).Findings {
			if finding.Event == nil {
				ids = append(ids, finding.ID)
			}
		}
		return ids
	}
	with := lasting()
	if options.AuditLogs.Paths = nil; len(with) == 0 || !slices.Equal(with, lasting()) {
		t.Errorf("with the log %q, and without it %q", with, lasting())
	}
}

func TestBadAuditLogOptionsAreTheCallersToFix(t *testing.T) {
	r := openRecording(t, withAuditLog)
	for cause, change := range map[string]func(*audit.Options){
		"absent.log": func(o *audit.Options) { o.AuditLogs.Clusters = map[string][]string{"prod": {"absent.log"}} },
		"only once": func(o *audit.Options) {
			o.AuditLogs.Paths, o.Access.Snapshots, o.Access.Stdin = []string{"-"}, []string{"-"}, strings.NewReader("")
		},
		"pseudonyms need a mask key": func(o *audit.Options) { o.AuditLogs.Pseudonyms, o.MaskKey = true, nil },
	} {
		options := r.options()
		change(&options)
		if _, err := audit.Run(t.Context(), options); !errors.Is(err, audit.ErrBadOptions) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestAFileWithNoAuditEventFailsTheRun(t *testing.T) {
	options := loggedOptions(t)
	options.AuditLogs.Paths = options.Access.Snapshots
	if _, err := audit.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "cluster.json.gz holds no Kubernetes audit event") {
		t.Error(err)
	}
}

func TestAClustersOwnLogComesBeforeTheSharedOne(t *testing.T) {
	options := loggedOptions(t)
	options.AuditLogs.Clusters = map[string][]string{"in-cluster": options.AuditLogs.Paths, "gone": options.AuditLogs.Paths}
	options.AuditLogs.Paths = options.Access.Snapshots
	res := run(t, options)
	assertWho(t, res, nil)
	if !slices.ContainsFunc(res.Warnings, func(warning string) bool { return strings.Contains(warning, "names gone") }) {
		t.Errorf("warnings: %q", res.Warnings)
	}
}

func TestDoctorTriesTheLog(t *testing.T) {
	options := loggedOptions(t)
	options.AuditLogs.Paths = append(options.AuditLogs.Paths, options.Access.Snapshots...)
	var outcomes []audit.Outcome
	for _, diagnosis := range audit.Diagnose(t.Context(), options) {
		if strings.HasPrefix(diagnosis.Subject, "audit log") {
			outcomes = append(outcomes, diagnosis.Outcome)
		}
	}
	if !slices.Equal(outcomes, []audit.Outcome{audit.OutcomeOK, audit.OutcomeFailure}) {
		t.Error(outcomes)
	}
}
