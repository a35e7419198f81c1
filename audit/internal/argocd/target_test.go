package argocd

import (
	"fmt"
	"strings"
	"testing"
)

func annotated(t *testing.T, annotations string) *Target {
	t.Helper()
	object := objectOf(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web, annotations: {"+annotations+"}}}")
	return &Target{Key: object.Key(), Content: object.Content()}
}

func TestHookOf(t *testing.T) {
	for annotations, want := range map[string]struct{ is, everySync, noPhase bool }{
		"":                                 {},
		"helm.sh/hook: crd-install":        {},
		"argocd.argoproj.io/hook: PreSync": {is: true, everySync: true},
		"argocd.argoproj.io/hook: Skip":    {is: true},
		"helm.sh/hook: test":               {is: true},
		"argocd.argoproj.io/hook: '', helm.sh/hook: pre-install": {is: true, everySync: true},
		"argocd.argoproj.io/hook: ''":                            {is: true, noPhase: true},
		"helm.sh/hook: ''":                                       {is: true, noPhase: true},
		"argocd.argoproj.io/hook: Presync":                       {is: true, noPhase: true},
		"argocd.argoproj.io/hook: pre-install":                   {is: true, noPhase: true},
	} {
		if hook := HookOf(annotated(t, annotations).Content); hook.Is() != want.is || hook.RunsInEverySync() != want.everySync || hook.HasNoPhase() != want.noPhase {
			t.Errorf("%s: %+v, want %+v", annotations, hook, want)
		}
	}
}

func TestAnnotationRule(t *testing.T) {
	for _, test := range []struct {
		version     Version
		value, void string
		pointers    int
	}{
		{value: "jsonPointers: [/spec/replicas, /spec/paused]", pointers: 2},
		{value: "{jsonPointers: [/spec/replicas], jqPathExpressions: 7}", pointers: 1},
		{value: "jqPathExpressions: [.spec.replicas]", void: "jsonPointers only, not jqPathExpressions"},
		{value: "/spec/replicas", void: "must be YAML with a list"},
		{value: "jsonPointers: []", void: "has no jsonPointers"},
		{version: Version{3, 5, 1}, value: "jsonPointers: [/spec/replicas]", void: "from 3.6.0 on"},
	} {
		target := annotated(t, fmt.Sprintf("%s: %q", IgnoreAnnotation, test.value))
		rule := settingsOf(t, test.version, nil).AnnotationRule(&Application{}, target)
		voidAsWanted := (rule.Void == "") == (test.void == "") && strings.Contains(rule.Void, test.void)
		if !voidAsWanted || len(rule.JSONPointers) != test.pointers || !rule.Selects(target.Key) || rule.BreaksComparison() {
			t.Errorf("%+v: %+v", test, rule)
		}
	}
}

func TestTheStatusGetsBackTheNullsOfTheSpec(t *testing.T) {
	source := func(values string) string { return "{source: {repoURL: r, helm: {valuesObject: " + values + "}}}" }
	app, err := ParseApplication(objectOf(t, fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: %s, status: {sync: {comparedTo: %s}, history: [%s, %s]}}",
		source("{a: null, b: {c: null}, size: 2}"), source("{b: {}, size: 2}"), source("{b: {}, size: 1}"), source("{a: 1}"))))
	if err != nil {
		t.Fatal(err)
	}
	if compared, _ := app.Compared(); !SameSources(compared, app.SpecSources()) {
		t.Errorf("it compared %s", compared[0].Helm.ValuesObject)
	}
	for i, want := range []string{`{"a":null,"b":{"c":null},"size":1}`, `{"a":1}`} {
		if got := string(app.Status.History[i].Source.Helm.ValuesObject); got != want {
			t.Errorf("history %d has %s, want %s", i, got, want)
		}
	}
}
