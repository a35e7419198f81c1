package fix_test

import (
	"encoding/json"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/internal/kube"
)

var pod = kube.Key{Kind: "Pod", Namespace: "shop", Name: "web"}

func orFail[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// podWith is a Pod with these fields in its spec.
func podWith(t *testing.T, fields string) kube.Content {
	t.Helper()
	return orFail(kube.Decode(orFail(yaml.YAMLToJSON([]byte("spec: {" + fields + "}")))(t)))(t)
}

func podDifferences(git, live kube.Content) []diff.Difference {
	return diff.Compare(git, live, diff.BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "Pod"}))
}

func applyPatch(t *testing.T, patch fix.Patch, live kube.Content) (kube.Content, error) {
	t.Helper()
	operations := orFail(jsonpatch.DecodePatch(orFail(json.Marshal(patch.Operations))(t)))(t)
	patched, err := operations.Apply(orFail(json.Marshal(live))(t))
	if err != nil {
		return nil, err
	}
	return kube.Decode(patched)
}

func TestUndoSetsLiveBackToGit(t *testing.T) {
	for name, sides := range map[string]struct{ git, live string }{
		"a changed value":       {"hostname: a", "hostname: b"},
		"a removed value":       {"hostname: a, subdomain: a", "hostname: a"},
		"a key with a slash":    {"nodeSelector: {a/b: c}", "nodeSelector: {a/b: d, e~f: g}"},
		"a removed item":        {"containers: [{name: a}, {name: b}]", "containers: [{name: a}]"},
		"items around one":      {"containers: [{name: b}]", "containers: [{name: a}, {name: b}, {name: c}]"},
		"a field in moved item": {"containers: [{name: b, image: b}]", "containers: [{name: a}, {name: b, image: c}]"},
		"items with no key":     {"containers: [{name: a, args: [b]}]", "containers: [{name: a, args: [a, b, c, d, e, f, g, h, i, j, k, l]}]"},
		"a whole probe":         {"containers: [{name: a}]", "containers: [{name: a, livenessProbe: {httpGet: {port: 80}, periodSeconds: 10}}]"},
	} {
		t.Run(name, func(t *testing.T) {
			git, live := podWith(t, sides.git), podWith(t, sides.live)
			changes := slices.DeleteFunc(podDifferences(git, live), func(d diff.Difference) bool { return d.Nature != diff.RealChange })
			patch := fix.Undo("Undo", pod, changes, nil)
			if got := orFail(applyPatch(t, patch, live))(t); !diff.Equal(got, git) {
				t.Errorf("%+v gives %v, want %v", patch.Operations, got, git)
			}
		})
	}
}

func TestUndoKeepsAnotherWritersField(t *testing.T) {
	git, live := podWith(t, "hostname: a"), podWith(t, "hostname: a, nodeSelector: {mine: a, theirs: b}")
	found := podDifferences(git, live)
	mine := slices.IndexFunc(found, func(d diff.Difference) bool { return d.Path.Last().Name == "mine" })
	got := orFail(applyPatch(t, fix.Undo("Undo", pod, found[mine:mine+1], found[1-mine:2-mine]), live))(t)
	if want := podWith(t, "hostname: a, nodeSelector: {theirs: b}"); !diff.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUndoFailsOnceTheListHasChanged(t *testing.T) {
	patch := fix.Undo("Undo", pod, podDifferences(podWith(t, "containers: [{name: a}]"), podWith(t, "containers: [{name: a}, {name: shell}]")), nil)
	if got, err := applyPatch(t, patch, podWith(t, "containers: [{name: shell}, {name: a}]")); err == nil {
		t.Errorf("it removed the wrong container, and left %v", got)
	}
}
