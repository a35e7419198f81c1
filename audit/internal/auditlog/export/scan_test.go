package export_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
	"github.com/driftaudit/driftaudit/internal/testaudit"
)

// event is a patch by a user, with more members put in before the times.
func event(user, more string) string {
	return `{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"id-` + user + `","stage":"ResponseComplete",` +
		`"requestURI":"/apis/apps/v1/namespaces/shop/deployments/web?fieldManager=kubectl-edit","verb":"patch",` +
		`"user":{"username":"` + user + `"},"userAgent":"kubectl/v1.32.4",` +
		`"objectRef":{"resource":"deployments","namespace":"shop","name":"web","apiGroup":"apps","apiVersion":"v1"},` +
		`"responseStatus":{"code":200},` + more +
		`"requestReceivedTimestamp":"2026-03-01T10:00:00.1Z","stageTimestamp":"2026-03-01T10:00:00.2Z"}` + "\n"
}

// scan gives "user" for each write, "read" for each other entry, and the damage and line of a damaged one.
func scan(t testing.TB, r io.Reader) (seen []string) {
	t.Helper()
	err := export.Scan(r, func(entry *export.Entry) {
		word := "read"
		if entry.Verb != "" {
			request, _ := entry.Request()
			word = request.User
		} else if !entry.Harmless {
			word = "?"
		}
		if entry.Damage != "" {
			word += fmt.Sprintf("@%d %s", entry.Line, entry.Damage)
		}
		seen = append(seen, word)
	})
	if err != nil {
		seen = append(seen, "error: "+err.Error())
	}
	return seen
}

func only(t *testing.T, log []byte) (entry export.Entry, request export.Request) {
	t.Helper()
	count := 0
	err := export.Scan(bytes.NewReader(log), func(e *export.Entry) {
		var err error
		if request, err = e.Request(); err != nil {
			t.Error(err)
		}
		entry, request.Response = *e, bytes.Clone(request.Response)
		count++
	})
	if err != nil || count != 1 {
		t.Fatalf("%d entries, and the error %v", count, err)
	}
	return entry, request
}

func TestEveryExportGivesTheSameRequest(t *testing.T) {
	log := event("ann", `"impersonatedUser":{"username":"admin"},"responseObject":{"kind":"Deployment"},`)
	at := time.Date(2026, 3, 1, 10, 0, 0, 150e6, time.UTC)
	for _, e := range testaudit.Exports() {
		t.Run(e.Name, func(t *testing.T) {
			entry, request := only(t, e.Wrap([]byte(log)))
			if want := (export.Object{Group: "apps", Resource: "deployments", Namespace: "shop", Name: "web"}); entry.Object != want || entry.Verb != export.Patch {
				t.Errorf("%s of %+v", entry.Verb, entry.Object)
			}
			if got := fmt.Sprintln(request.ID, request.User, request.Agent, request.Outcome == export.Done, request.DryRun); got != "id-ann ann kubectl/v1.32.4 true false\n" {
				t.Error(got)
			}
			if !e.NoImpersonation && request.Impersonated != "admin" {
				t.Errorf("impersonated %q", request.Impersonated)
			}
			if knowsManager := !strings.HasPrefix(e.Name, "gke"); (request.Manager == "kubectl-edit") != knowsManager {
				t.Errorf("manager %q", request.Manager)
			}
			if request.Received.After(at) || request.Completed.Before(at) || !bytes.Contains(request.Response, []byte(`"Deployment"`)) {
				t.Errorf("from %s to %s, with %s", request.Received, request.Completed, request.Response)
			}
		})
	}
}

func TestOutcomesAndDryRuns(t *testing.T) {
	for name, c := range map[string]struct {
		edits   []string
		outcome export.Outcome
		dryRun  bool
	}{
		"forbidden":             {[]string{":200", ":403"}, export.Refused, false},
		"timed out":             {[]string{":200", ":504"}, export.Unknown, false},
		"a code as text":        {[]string{":200", `:"403"`}, export.Refused, false},
		"a code with a point":   {[]string{":200", ":200.0"}, export.Done, false},
		"made by an apply":      {[]string{":200", ":201"}, export.Created, false},
		"dry run":               {[]string{"?field", `?dryRun=All\u0026field`}, export.Done, true},
		"dry run in the body":   {[]string{`"patch"`, `"delete"`, `"requestRec`, `"requestObject":{"dryRun":["All"]},"requestRec`}, export.Done, true},
		"a field named dry run": {[]string{`"requestRec`, `"requestObject":{"dryRun":["All"]},"requestRec`}, export.Done, false},
	} {
		_, request := only(t, []byte(strings.NewReplacer(c.edits...).Replace(event("ann", ""))))
		if request.Outcome != c.outcome || request.DryRun != c.dryRun {
			t.Errorf("%s: outcome %d, dry run %t", name, request.Outcome, request.DryRun)
		}
	}
}

func TestEKSAddsTheSessionBehindARole(t *testing.T) {
	extra := `"username":"admins","extra":{"arn":["arn:aws:sts::1:assumed-role/admins/ann"],"sessionName":["ann"],"canonicalArn":["x"]}`
	_, request := only(t, []byte(strings.Replace(event("ann", ""), `"username":"ann"`, extra, 1)))
	if request.User != "admins" || request.ARN != "arn:aws:sts::1:assumed-role/admins/ann" || request.Session != "ann" {
		t.Errorf("%+v", request)
	}
}

func TestGooglesResourceNames(t *testing.T) {
	for name, want := range map[string]export.Object{
		"core/v1/namespaces/shop":                          {Resource: "namespaces", Name: "shop"},
		"core/v1/namespaces/shop/namespaces/shop":          {Resource: "namespaces", Name: "shop"},
		"core/v1/namespaces/shop/finalize":                 {Resource: "namespaces", Name: "shop", Subresource: "finalize"},
		"core/v1/namespaces/shop/secrets":                  {Resource: "secrets", Namespace: "shop"},
		"apps/v1/namespaces/shop/deployments/web/scale":    {Group: "apps", Resource: "deployments", Namespace: "shop", Name: "web", Subresource: "scale"},
		"rbac.authorization.k8s.io/v1/clusterroles/sys:ro": {Group: "rbac.authorization.k8s.io", Resource: "clusterroles", Name: "sys:ro"},
	} {
		entry, _ := only(t, []byte(`{"protoPayload":{"methodName":"io.k8s.x.update","resourceName":"`+name+`",`+
			`"authenticationInfo":{"principalEmail":"ann"}},"timestamp":"2026-03-01T10:00:00Z"}`))
		if entry.Object != want {
			t.Errorf("%s is %+v", name, entry.Object)
		}
	}
}

func TestDamageIsReportedAndTheRestIsRead(t *testing.T) {
	ann, bob, cut := event("ann", ""), event("bob", ""), " "+string(export.Cut)
	upTo := func(marker string) string { return ann[:strings.Index(ann, marker)+len(marker)] }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ann + bob)
	zipped := testaudit.Gzip([]byte(ann + bob))
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"cut inside a string":          {upTo(`"stageTimestamp":"20`) + "[Truncated...]\n" + bob, []string{"ann@1" + cut, "bob"}},
		"cut where a value should be":  {upTo(`"responseStatus":`) + "\n\n" + bob + bob, []string{"ann@1" + cut, "bob", "bob"}},
		"cut before the verb":          {`{"kind":"Ev` + "\n" + bob, []string{"?@1" + cut, "bob"}},
		"cut at the end of the file":   {bob + upTo(`"objectRef"`), []string{"bob", "ann@2" + cut}},
		"the file starts in an entry":  {ann[100:] + bob, []string{"?@1" + cut, "bob"}},
		"cut inside Azure's envelope":  {fmt.Sprintf(`{"time":"2026-03-01T10:00:00Z","properties":{"log":%q}}`, upTo(`"code":200},"req`)) + bob, []string{"ann@1" + cut, "bob"}},
		"a list that does not end":     {"[\n" + ann + ",\n" + bob, []string{"ann", "bob", "?@5 " + string(export.CutFile)}},
		"a gzip stream that is cut":    {string(zipped[:len(zipped)-4]), []string{"ann", "bob", "error: unexpected EOF"}},
		"times from a database":        {strings.ReplaceAll(ann, "01T", "01 ") + strings.ReplaceAll(bob, `Z"`, `+0000"`), []string{"ann", "bob"}},
		"no time":                      {strings.ReplaceAll(ann, "2026-03-01T", "") + bob, []string{"ann@1 " + string(export.Malformed), "bob"}},
		"a name that is not UTF-8":     {event("ren\xe9", "") + bob, []string{"", "bob"}},
		"too large":                    {event("ann", `"requestObject":"`+strings.Repeat("x", export.MaxEntry)+`",`) + bob, []string{"ann@1 " + string(export.TooLarge), "bob"}},
		"large":                        {event("ann", `"requestObject":"`+strings.Repeat("x", 7<<20)+`",`) + bob, []string{"ann", "bob"}},
		"too deep":                     {event("ann", `"requestObject":`+strings.Repeat("[", 20_000)) + bob, []string{"ann@1" + cut, "bob"}},
		"other lines":                  {"I0301 a {b} [{c\n" + `{"level":"info","message":"{x"}` + "\n" + bob, []string{"bob"}},
		"an earlier stage":             {strings.Replace(ann, "ResponseComplete", "RequestReceived", 1), []string{"read"}},
		"an event inside a body":       {event("ann", `"requestObject":{"items":[`+strings.TrimSpace(bob)+`]},`), []string{"ann"}},
		"a webhook's list":             {`{"kind":"EventList","items":[` + ann + "," + bob + "]}", []string{"ann", "bob"}},
		"UTF-16, as PowerShell writes": {wide, []string{"ann", "bob"}},
		"nothing":                      {"", nil},
	} {
		if got := scan(t, strings.NewReader(c.log)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFailingSourceIsAnError(t *testing.T) {
	fault := errors.New("the connection broke")
	log := io.MultiReader(strings.NewReader(strings.Repeat(event("ann", ""), 10)), iotest.ErrReader(fault))
	if err := export.Scan(log, func(*export.Entry) {}); !errors.Is(err, fault) {
		t.Error(err)
	}
}

func TestEntriesAcrossTheBuffersEdge(t *testing.T) {
	const count = 1500
	log := []byte(strings.Repeat(event("ann", ""), count))
	for _, e := range testaudit.Exports()[2:] {
		if got := scan(t, iotest.HalfReader(bytes.NewReader(e.Wrap(log)))); !slices.Equal(got, slices.Repeat([]string{"ann"}, count)) {
			t.Errorf("%s gave %d entries: %q", e.Name, len(got), slices.Compact(got))
		}
	}
}

// FuzzScan holds that whatever comes before them, whole lines are read.
func FuzzScan(f *testing.F) {
	for _, e := range testaudit.Exports() {
		f.Add(e.Wrap([]byte(event("ann", `"requestObject":[{"op":"add"}],`))))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		scan(t, bytes.NewReader(text))
		last := event("last", "")
		got := scan(t, strings.NewReader(event("first", "")+string(text)+"\n"+last+last))
		if found := slices.DeleteFunc(slices.Clone(got), func(word string) bool { return word != "last" }); got[0] != "first" || len(found) < 2 {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	log := []byte(strings.Repeat(event("ann", ""), 10_000))
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if err := export.Scan(bytes.NewReader(log), func(*export.Entry) {}); err != nil {
			b.Fatal(err)
		}
	}
}
