package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// recorded is a recording of real Argo CD, with what was done to each Application and the findings owed for it.
type recorded struct {
	recording.Unpacked
	Origin       string `json:"origin"`
	Installation []owed `json:"installation"`
	Cases        []struct {
		Application result.ApplicationID `json:"application"`
		Story       string               `json:"story"`
		Coverage    []result.Coverage    `json:"coverage"`
		Owed        []owed               `json:"owed"`
		Allowed     []owed               `json:"allowed"`
	} `json:"cases"`
}

// The recordings in testdata, which only these tests use.
const (
	fieldReports  = "testdata/field-reports"
	shapes2       = "testdata/shapes/2.14"
	shapes3       = "testdata/shapes/3.5"
	argoCD36      = "testdata/versions/3.6"
	corners       = "testdata/versions/corners"
	beforeUpgrade = "testdata/versions/upgrade"
	operators     = "testdata/platforms/operators"
	oddShapes     = "testdata/platforms/field"
)

var recordings = []string{recording.ArgoCD2, recording.ArgoCD3, fieldReports, shapes2, shapes3}

// labelled adds the recordings of other releases and of platforms, which are only held against the findings owed.
var labelled = append([]string{argoCD36, corners, beforeUpgrade, operators, oddShapes}, recordings...)

func openRecording(t testing.TB, name string) *recorded {
	t.Helper()
	var (
		r   recorded
		err error
	)
	if strings.HasPrefix(name, "testdata/") {
		r.Unpacked, err = recording.UnpackFrom(os.DirFS(name), t.TempDir())
	} else {
		r.Unpacked, err = recording.Unpack(name, t.TempDir())
	}
	must(t, err)
	expected, err := os.ReadFile(r.Expected)
	must(t, err)
	must(t, json.Unmarshal(expected, &r))
	return &r
}

func (r *recorded) options() audit.Options {
	return audit.Options{
		Access:      audit.Access{Snapshots: []string{r.Snapshot}},
		Git:         gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: r.Origin, Target: r.Sources}}},
		KubeVersion: recording.KubeVersion,
		MaskKey:     []byte("the same key for each run of a test"),
	}
}

// edit rewrites the dump. change may alter an object, and gives false to drop it.
func (r *recorded) edit(t testing.TB, change func(kube.Key, kube.Content) bool) {
	t.Helper()
	file, err := os.Open(r.Snapshot)
	must(t, err)
	defer file.Close()
	var kept []kube.Content
	must(t, textfile.Objects(r.Snapshot, file, func(content kube.Content, _ int) error {
		if key, _ := kube.KeyOf(content); change(key, content) {
			kept = append(kept, content)
		}
		return nil
	}))
	r.Snapshot = writeJSON(t, kube.Content{"apiVersion": "v1", "kind": "List", "items": kept})
}

// editOne rewrites the objects of one kind and name.
func (r *recorded) editOne(t testing.TB, kind, name string, change func(kube.Content)) {
	t.Helper()
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		if key.Kind == kind && key.Name == name {
			change(content)
		}
		return true
	})
}

func writeJSON(t testing.TB, content kube.Content) string {
	t.Helper()
	encoded, err := json.Marshal(content)
	must(t, err)
	name := filepath.Join(t.TempDir(), "objects.json")
	must(t, os.WriteFile(name, encoded, 0o600))
	return name
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, options audit.Options) *result.Result {
	t.Helper()
	res, err := audit.Run(t.Context(), options)
	must(t, err)
	return res
}

var audited sync.Map

// auditOf audits a recording once for all the tests that only read the result.
func auditOf(t testing.TB, name string) *result.Result {
	t.Helper()
	if cached, found := audited.Load(name); found {
		if res, ok := cached.(*result.Result); ok {
			return res
		}
	}
	res := run(t, openRecording(t, name).options())
	audited.Store(name, res)
	return res
}

func findingsOf(res *result.Result, app result.ApplicationID) []result.Finding {
	return slices.DeleteFunc(slices.Clone(res.Findings), func(f result.Finding) bool { return f.Application != app })
}

func applicationOf(res *result.Result, id result.ApplicationID) result.Application {
	return res.Applications[slices.IndexFunc(res.Applications, func(app result.Application) bool { return app.ID == id })]
}

// alarms lists the findings above info as "check Kind/name pointer…", sorted.
func alarms(findings []result.Finding) []string {
	var lines []string
	for _, finding := range findings {
		if finding.Severity != result.Info {
			lines = append(lines, strings.TrimSpace(strings.Join(append([]string{finding.Check, nameOf(finding)}, pointersOf(finding)...), " ")))
		}
	}
	slices.Sort(lines)
	return lines
}

func assertAlarms(t testing.TB, findings []result.Finding, want ...string) {
	t.Helper()
	if got := alarms(findings); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("findings above info:\n  %s\nwant:\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func nameOf(finding result.Finding) string {
	if finding.Resource == nil {
		return ""
	}
	return finding.Resource.Kind + "/" + finding.Resource.Name
}

func pointersOf(finding result.Finding) []string {
	var pointers []string
	for _, field := range finding.Fields {
		pointers = append(pointers, field.Pointer)
	}
	return pointers
}
