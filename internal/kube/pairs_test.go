package kube

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"
)

func TestAnObjectKeepsItsLabelsAndArgoCDsAnnotations(t *testing.T) {
	object, err := NewObject(Content{"apiVersion": "v1", "kind": "Secret", "metadata": Content{
		"name":        "db",
		"labels":      Content{"tier": "data", "empty": "", "number": int64(1), "data": "\x00tier"},
		"annotations": Content{ArgoCDPrefix + "hook": "Sync", "note": "x"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	for selector, want := range map[string]bool{"tier=data": true, "empty=": true, "tier=": false, "number": false, "!absent": true, "data": true} {
		if parsed, err := labels.Parse(selector); err != nil || parsed.Matches(object.Labels()) != want {
			t.Errorf("%s should give %t, and has the error %v", selector, want, err)
		}
	}
	if kept := object.ArgoCDAnnotations(); kept.Get(ArgoCDPrefix+"hook") != "Sync" || kept.Has("note") {
		t.Errorf("the annotations are %q", kept)
	}
	if want := (Key{Kind: "Secret", Name: "db"}); object.Key() != want || object.Version() != "v1" {
		t.Errorf("it is %v at %s", object.Key(), object.Version())
	}
}
