package argocd

import (
	"fmt"
	"testing"
)

func TestDiffMode(t *testing.T) {
	for _, test := range []struct {
		compareOption, syncOption, onResource string
		before, after                         DiffMode
	}{
		{"", "", "", ThreeWay, ThreeWay},
		{"ServerSideDiff=true", "", "", ServerSideDiff, ServerSideDiff},
		{"", serverSideOption, "", ServerSideApply, ServerSideDiff},
		{"", serverSideOption, "ServerSideApply=false", ServerSideApply, ServerSideDiff},
		{"ServerSideDiff=false", serverSideOption, "", ServerSideApply, ThreeWay},
		{"", "", serverSideOption, ServerSideApply, ThreeWay},
	} {
		app, err := ParseApplication(objectOf(t, fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, "+
			"metadata: {annotations: {argocd.argoproj.io/compare-options: %q}}, spec: {syncPolicy: {syncOptions: [%q]}}}", test.compareOption, test.syncOption)))
		if err != nil {
			t.Fatal(err)
		}
		target := annotated(t, fmt.Sprintf("argocd.argoproj.io/sync-options: %q", test.onResource))
		before, after := settingsOf(t, Version{3, 5, 1}, nil).DiffMode(app, target), settingsOf(t, Version{3, 6, 0}, nil).DiffMode(app, target)
		if before != test.before || after != test.after {
			t.Errorf("%+v: %s in 3.5 and %s in 3.6", test, before, after)
		}
	}
}
