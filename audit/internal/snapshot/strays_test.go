package snapshot

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func reconciled(id, at string) string {
	return application(id, "status: {controllerNamespace: argocd, reconciledAt: '"+at+"'}")
}

var twoTeams = doc("v1 ConfigMap argocd/argocd-cm") + reconciled("argocd/a", "2020-01-01T10:00:00Z") + reconciled("team/b", "2020-01-01T10:01:00Z")

func TestOneObjectMakesNoInstallation(t *testing.T) {
	controller := doc("apps/v1 StatefulSet team/c", "+labels: {app.kubernetes.io/name: argocd-application-controller}")
	for _, stray := range []string{
		doc("v1 ConfigMap team/argocd-cm"), controller, doc("argoproj.io/v1alpha1 AppProject team/default"),
		application("team/z", "status: {controllerNamespace: team}"), doc("v1 ConfigMap team/argocd-cm") + controller,
	} {
		for _, wanted := range []string{"", "argocd"} {
			_, plane, _ := mustOpenText(t, twoTeams+stray, Options{ArgoCDNamespace: wanted})
			if want := 2 + strings.Count(stray, "kind: Application"); plane.Namespace != "argocd" || len(plane.Applications) != want {
				t.Errorf("%d Applications in %s beside\n%s", len(plane.Applications), plane.Namespace, stray)
			}
		}
	}
}

func TestEveryApplicationOfAnotherInstallationIsNamed(t *testing.T) {
	_, plane, _ := mustOpenText(t, twoInstallations, Options{ArgoCDNamespace: "argocd"})
	assertContains(t, strings.Join(plane.Warnings, "\n"), "namespace second. Its Applications were not audited: second/a, team/b.")
}

func TestADumpsTimeNeedsASecondWitness(t *testing.T) {
	written := func(id, at string) string { return doc("v1 ConfigMap "+id, "+managedFields: [{time: '"+at+"'}]") }
	const usual, later, future = "2020-01-01T10:01:00Z", "2020-01-03T00:00:00Z", "2999-01-01T00:00:00Z"
	for _, c := range []struct{ more, want, warning string }{
		{written("team/a", "2020-01-01T10:05:00Z"), "2020-01-01T10:05:00Z", ""},
		{written("team/a", later) + written("other/a", later), later, ""},
		{written("team/a", later) + written("team/b", later), usual, "ConfigMap team/a has the time " + later},
		{written("team/a", future) + written("other/a", future), usual, "ConfigMap team/a has the time " + future},
		{doc("v1 Namespace team", "+creationTimestamp: '"+future+"'"), usual, "Namespace team has the time " + future},
		{reconciled("team/c", future), usual, "Application team/c has the time " + future},
		{written("team/a", "soon"), usual, `ConfigMap team/a has the time "soon"`},
	} {
		_, plane, _ := mustOpenText(t, twoTeams+c.more, Options{})
		warnings := strings.Join(plane.Warnings, "\n")
		if got := plane.Time.Format(time.RFC3339); got != c.want || strings.Contains(warnings, "has the time") != (c.warning != "") || !strings.Contains(warnings, c.warning) {
			t.Errorf("the time is %s, with the warnings %q, for\n%s", got, warnings, c.more)
		}
	}
}

func TestAnObjectThatIsTooDeepIsAGapOfItsOwn(t *testing.T) {
	key := kube.Key{Group: "example.com", Kind: "Widget", Namespace: "team", Name: "deep"}
	for _, levels := range []int{300, 4900} {
		nested := fmt.Sprint("spec: ", strings.Repeat("{a: [", levels), strings.Repeat("]}", levels))
		source, plane, _ := mustOpenText(t, twoTeams+doc("example.com/v1 Widget team/deep", nested), Options{})
		assertContains(t, strings.Join(plane.Warnings, "\n"), "Widget team/deep was not read: it is nested deeper")
		cluster := source.Cluster(t.Context(), inCluster)
		assertWhyNot(t, cluster, key, Unknown, "nested deeper than the limit of 500 levels")

		var saved bytes.Buffer
		must(t, Write(&saved, &Snapshot{ControlPlane: plane, Clusters: []*Cluster{cluster}}))
		source, _, _ = mustOpenText(t, saved.String(), Options{})
		assertWhyNot(t, source.Cluster(t.Context(), inCluster), key, Unknown, "nested deeper")
	}
}
