package argocd

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestAStatusKeepsEveryFieldOfItsResources(t *testing.T) {
	for _, want := range [][]ResourceStatus{nil, {
		{Key: kube.Key{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}, Version: "v1", Status: Synced, Health: Health{"Degraded"}},
		{},
		{Key: kube.Key{Kind: "Job", Name: strings.Repeat("long", 100)}, Hook: true},
		{Key: kube.Key{Kind: "ConfigMap", Name: "true"}, Status: OutOfSync, RequiresPruning: true},
	}} {
		encoded, err := json.Marshal(map[string][]ResourceStatus{"resources": want})
		var status Status
		if err != nil || json.Unmarshal(encoded, &status) != nil {
			t.Fatalf("%s was not read: %v", encoded, err)
		}
		if got := slices.Collect(status.Resources.All()); !slices.Equal(got, want) || status.Resources.Empty() != (want == nil) {
			t.Errorf("%s gives %+v", encoded, got)
		}
	}
}

func TestAResourceOfAnotherShapeIsNamedAndCostsNoOther(t *testing.T) {
	var object kube.Object
	err := object.UnmarshalJSON([]byte(`{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "shop"},
		"status": {"resources": [{"name": "odd", "hook": "yes"}, {"name": "web"}], "sync": {"status": "Synced"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	app, err := ParseApplication(&object)
	if err == nil || !strings.Contains(err.Error(), "status.resources") {
		t.Errorf("the error is %v", err)
	}
	if got := slices.Collect(app.Status.Resources.All()); len(got) != 2 || got[1].Name != "web" || app.Status.Verdict() != Synced {
		t.Errorf("it is %s with %+v", app.Status.Verdict(), got)
	}
}
