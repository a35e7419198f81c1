package fix

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxTested is the size beyond which a value is guarded by the object's resourceVersion, and not spelt out.
const maxTested = 2 << 10

// absent is the value that a test of a missing key passes with.
var absent = json.RawMessage("null")

func testOf(live kube.Content, pointer string) Operation {
	if value := valueAt(live, pointer); value != nil {
		return Operation{Op: "test", Path: pointer, Value: value}
	}
	return Operation{Op: "test", Path: pointer, Value: absent}
}

// guards are the tests that make a patch refuse once anything that it touches has changed. It reports false where a
// value can be neither shown nor guarded in another way.
func guards(live kube.Content, operations []Operation) (tests []Operation, guarded bool) {
	if live == nil {
		return nil, true
	}
	for _, operation := range operations {
		if operation.Op == "test" {
			continue
		}
		test := testOf(live, strings.TrimSuffix(operation.Path, "/-"))
		if text := compactJSON(test.Value); mask.Masked(text) || len(text) > maxTested || diff.HasLines(test.Value) {
			if test = testOf(live, "/metadata/resourceVersion"); valueAt(live, test.Path) == nil {
				return nil, false
			}
		}
		isTested := func(other Operation) bool { return other.Op == "test" && other.Path == test.Path }
		if !slices.ContainsFunc(tests, isTested) && !slices.ContainsFunc(operations, isTested) {
			tests = append(tests, test)
		}
	}
	return tests, true
}

// unchanged tests that an object is still the one that was seen, and that no Application has taken it since.
func unchanged(live kube.Content) []Operation {
	if kube.String(live, "metadata", "uid") == "" || kube.String(live, "metadata", "resourceVersion") == "" {
		return nil
	}
	tests := []Operation{testOf(live, "/metadata/uid")}
	if kube.Get(live, "metadata", "generation") == nil {
		return append(tests, testOf(live, "/metadata/resourceVersion"))
	}
	// An object with a generation has a status, each write to which moves its resourceVersion.
	mark := "/metadata/annotations"
	if valueAt(live, mark) != nil {
		mark += "/" + diff.EscapePointer(argocd.TrackingAnnotation)
	}
	return append(tests, testOf(live, "/metadata/generation"), testOf(live, mark))
}
