package argocd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestRemove(t *testing.T) {
	object := kube.Content{
		"a/b":  "x",
		"map":  kube.Content{"a": kube.Content{"b": int64(1)}, "empty": nil, "text": "x"},
		"list": []any{kube.Content{"name": "x", "n": int64(1)}, kube.Content{"name": "y", "n": int64(2)}, kube.Content{"name": "z", "n": int64(3)}},
	}
	for _, test := range []struct {
		entries Entries
		want    []string
		fails   string
	}{
		{Entries{JSONPointers: []string{"/a~1b", "/absent", "/list/9", "/list/*/n", ""}}, []string{"/a~1b"}, ""},
		{Entries{JSONPointers: []string{"/list/0", "/list/0", "/list/0/n"}}, []string{"/list/0", "/list/1", "/list/2/n"}, ""},
		{Entries{JSONPointers: []string{"/list/0"}, JQ: []string{".list[0].n"}}, []string{"/list/0", "/list/1/n"}, ""},
		{Entries{JQ: []string{".list[] | select(.n >= 2)"}}, []string{"/list/1", "/list/2"}, ""},
		{Entries{JQ: []string{".list[-1], .list[:1][].n"}}, []string{"/list/2", "/list/0/n"}, ""},
		{Entries{JQ: []string{`."a/b") | del(.list[1].n`}}, []string{"/a~1b", "/list/1/n"}, ""},
		{Entries{JQ: []string{".", ".list"}}, []string{""}, ""},
		{Entries{JQ: []string{".absent[]?.n", ".absent.deeper"}}, nil, ""},
		{Entries{JSONPointers: []string{"/map/a", "/map/a/b", "/map/absent"}, JQ: []string{".map.a.b", ".map.empty"}}, []string{"/map/a", "/map/empty"}, ""},
		{Entries{JSONPointers: []string{"/map/a/b"}, JQ: []string{".map.a"}}, []string{"/map/a/b", "/map/a"}, ""},
		{Entries{JSONPointers: []string{"/map/a"}, JQ: []string{".map.text.deeper"}}, []string{"/map/a"}, "expected an object"},
		{Entries{JQ: []string{".list[0].n, .absent[].n"}}, nil, "cannot iterate over: null"},
	} {
		rule := &Rule{Entries: test.entries}
		rule.compile()
		removals, failures := Remove([]*Rule{rule}, object, nil)
		var got []string
		for _, removal := range removals {
			got = append(got, removal.Pointer)
		}
		if !slices.Equal(got, test.want) || (len(failures) > 0) != (test.fails != "") || !strings.Contains(fmt.Sprint(failures), test.fails) {
			t.Errorf("%q removes %q and fails with %v; want %q and %q", test.entries, got, failures, test.want, test.fails)
		}
	}
	if len(kube.List(object, "list")) != 3 {
		t.Error("the object was changed")
	}
}

func settingsOf(t *testing.T, version Version, data kube.Content) *Settings {
	t.Helper()
	configMap, err := kube.NewObject(kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "data": data})
	if err != nil {
		t.Fatal(err)
	}
	return NewSettings("argocd", version, configMap, nil, nil)
}

func TestTheSplitFormReplacesTheOldOneForItsKeyAlone(t *testing.T) {
	settings := settingsOf(t, Version{}, kube.Content{
		"resource.customizations":                                   "apps/Deployment: {ignoreDifferences: 'jsonPointers: [/old]'}\nService: {ignoreDifferences: 'jsonPointers: [/kept]'}",
		"resource.customizations.ignoreDifferences.apps_Deployment": "jsonPointers: [/new]",
		"resource.customizations.ignoreResourceUpdates.all":         "jsonPointers: [/status]",
	})
	var got []string
	for _, rule := range settings.Rules {
		got = append(got, fmt.Sprint(rule.Group, "/", rule.Kind, rule.JSONPointers))
	}
	if want := []string{"/Service[/kept]", "apps/Deployment[/new]"}; !slices.Equal(got, want) || len(settings.Faults) > 0 {
		t.Errorf("rules %q with faults %v, want %q", got, settings.Faults, want)
	}
}

func TestRuleIDsSurviveReordering(t *testing.T) {
	rules := []json.RawMessage{
		[]byte(`{"kind":"Secret","jsonPointers":["/a"]}`), []byte(`{"kind":"Secret","jsonPointers":["/b"]}`), []byte(`{"kind":"Service"}`),
	}
	ids := func() []string {
		var ids []string
		for _, rule := range (&Application{Spec: Spec{IgnoreDifferences: rules}}).Rules() {
			ids = append(ids, rule.ID)
		}
		return ids
	}
	before := ids()
	slices.Reverse(rules)
	after := ids()
	slices.Reverse(after)
	if !slices.Equal(before, after) || before[0] == before[1] {
		t.Errorf("%q became %q", before, after)
	}
}

func FuzzRemove(f *testing.F) {
	f.Add("/list/0", "/list/-1/n", ".list[1:][0]")
	f.Add("/a~1b", "", "..")
	f.Fuzz(func(t *testing.T, first, second, expression string) {
		// jq can be asked to loop or to fill the memory, which is not the parsing under test.
		if strings.ContainsAny(expression, "*ew") {
			t.Skip()
		}
		object := kube.Content{"a/b": "x", "list": []any{kube.Content{"n": int64(1)}, kube.Content{"n": int64(2)}}}
		rule := &Rule{Entries: Entries{JSONPointers: []string{first, second}, JQ: []string{expression}}}
		rule.compile()
		removals, _ := Remove([]*Rule{rule}, object, nil)
		for _, removal := range removals {
			if !slices.Contains([]string{"", "/a~1b", "/list", "/list/0", "/list/1", "/list/0/n", "/list/1/n"}, removal.Pointer) {
				t.Errorf("%q is no node of the object", removal.Pointer)
			}
		}
	})
}
