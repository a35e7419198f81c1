package fix_test

import (
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func livePod(t *testing.T, version, fields string) *kube.Object {
	t.Helper()
	content := podWith(t, fields)
	content["apiVersion"], content["kind"] = "v1", "Pod"
	content["metadata"] = kube.Content{"namespace": pod.Namespace, "name": pod.Name, "uid": "u", "resourceVersion": version}
	mask.New([]byte("a key for this test")).Object(content)
	return orFail(kube.NewObject(content))(t)
}

// pasteInto applies the JSON patch in a printed command.
func pasteInto(t *testing.T, live *kube.Object, snippet result.Snippet) error {
	t.Helper()
	_, patch, _ := strings.Cut(snippet.Text, "--patch '")
	patch, _, _ = strings.Cut(patch, "'")
	_, err := orFail(jsonpatch.DecodePatch([]byte(patch)))(t).Apply(live.JSON())
	return err
}

func TestAPatchRefusesOnceWhatItTouchesHasChanged(t *testing.T) {
	const variable = "containers: [{name: a, env: [{name: PASSWORD, value: %}]}]"
	for name, c := range map[string]struct{ git, seen, later string }{
		"a removed node has grown":    {"hostname: a", "hostname: a, securityContext: {runAsUser: 0}", "hostname: a, securityContext: {runAsUser: 0, fsGroup: 1}"},
		"a replaced value has moved":  {"hostname: a", "hostname: b", "hostname: c"},
		"a missing key has come":      {"hostname: a, subdomain: a", "hostname: a", "hostname: a, subdomain: b"},
		"a missing item has come":     {"containers: [{name: a}, {name: b}]", "containers: [{name: a}]", "containers: [{name: a}, {name: b}]"},
		"a masked value may have too": {"containers: [{name: a}]", strings.Replace(variable, "%", "made-up-one", 1), strings.Replace(variable, "%", "made-up-two", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			seen := livePod(t, "1", c.seen)
			undo := fix.Undo("Undo", pod, podDifferences(podWith(t, c.git), kube.Content{"spec": seen.Content()["spec"]}), nil)
			snippet := fix.Fix{Edits: []fix.Edit{undo}}.PrintFor(seen).Snippets[0]
			if err := pasteInto(t, seen, snippet); err != nil {
				t.Errorf("%s: %v", snippet.Text, err)
			}
			if pasteInto(t, livePod(t, "2", c.later), snippet) == nil {
				t.Errorf("%s applies a week later", snippet.Text)
			}
		})
	}
}

func TestADeletionRefusesOnceTheObjectHasChanged(t *testing.T) {
	seen := livePod(t, "1", "hostname: a")
	snippet := fix.Fix{Edits: []fix.Edit{fix.Delete{Object: pod}}}.PrintFor(seen).Snippets[0]
	if pasteInto(t, seen, snippet) != nil || pasteInto(t, livePod(t, "2", "hostname: a"), snippet) == nil || !strings.Contains(snippet.Text, "&&\nkubectl delete") {
		t.Errorf("it prints %s", snippet.Text)
	}
}

func TestRemovingAKeyOfASecretComesWithAWarning(t *testing.T) {
	removal := fix.Patch{Object: kube.Key{Kind: "Secret", Name: "login"}, Operations: []fix.Operation{{Op: "remove", Path: "/data/key"}}}
	if warning := (fix.Fix{Edits: []fix.Edit{removal}}).Print().Warning; !strings.Contains(warning, "nowhere else") {
		t.Errorf("the warning is %q", warning)
	}
}

func TestAnEditThatFailsItsTrialGivesWayToTheNext(t *testing.T) {
	edits := []fix.Edit{fix.Delete{Title: "Delete it", Object: pod}, fix.SetCompareOptions{Title: "Or compare otherwise", Options: "ServerSideDiff=true"}}
	var site fix.Site
	orFail(0, yaml.Unmarshal([]byte("metadata: {annotations: {argocd.argoproj.io/compare-options: 'ServerSideDiff=false, IgnoreExtraneous'}}"), &site.Application))(t)
	offered := fix.Fix{Text: "Mend it.", Edits: edits}.Offer(site, func(change fix.Change) fix.Trial {
		if change.Deletes {
			return fix.Trial{Failure: "it would come back"}
		}
		return fix.Trial{Passed: true}
	})
	if offered.Text != "Mend it. “Delete it” is not offered: it would come back." || len(offered.Snippets) != 1 {
		t.Fatalf("got %+v", offered)
	}
	if first := offered.Snippets[0]; first.Title != "Compare otherwise" || !first.Tried || !strings.Contains(first.Text, ": IgnoreExtraneous,ServerSideDiff=true") {
		t.Errorf("got %+v", first)
	}
}
