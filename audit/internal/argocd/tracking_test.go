package argocd

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestStampAndMark(t *testing.T) {
	long := strings.Repeat("a", 62) + "-b"
	role := kube.Key{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "system:reader"}
	for _, test := range []struct {
		version          Version
		method, instance string
		label, id        string
	}{
		{Version{2, 14, 0}, "", "shop", "shop", ""},
		{Version{3, 0, 0}, "", "shop", "", "shop:rbac.authorization.k8s.io/ClusterRole:destination/system:reader"},
		{Version{2, 14, 0}, ByAnnotation, "shop", "", "shop:rbac.authorization.k8s.io/ClusterRole:written/system:reader"},
		{Version{}, ByBoth, long, long[:62], long + ":rbac.authorization.k8s.io/ClusterRole:destination/system:reader"},
	} {
		tracking := settingsOf(t, test.version, kube.Content{"application.resourceTrackingMethod": test.method}).Tracking
		content := kube.Content{"apiVersion": role.Group + "/v1", "kind": role.Kind, "metadata": kube.Content{"name": role.Name}}
		tracking.Stamp(content, role, test.instance, "written", "destination")
		object, err := kube.NewObject(content)
		if err != nil {
			t.Fatal(err)
		}
		if object.Labels().Get(tracking.LabelKey) != test.label || object.ArgoCDAnnotations().Get(TrackingAnnotation) != test.id ||
			tracking.MarkOf(object) != (Mark{Instance: test.instance}) {
			t.Errorf("%+v gives %s, read as %+v", test, object.JSON(), tracking.MarkOf(object))
		}
		kube.Set(content, "copy", "metadata", "name")
		if object, err = kube.NewObject(content); err != nil {
			t.Fatal(err)
		}
		if copied := tracking.MarkOf(object).NamesAnother; copied != (test.id != "") {
			t.Errorf("%+v: a copy is told apart: %t", test, copied)
		}
	}
}

func TestVersionOfTheController(t *testing.T) {
	for image, want := range map[string]string{
		"example.com:5000/argoproj/argocd:v2.14.21": "2.14.21", "argocd:v3.5.1@sha256:00": "3.5.1",
		"argocd@sha256:00": "3.0.6", "gitops/argocd:v1.15": "3.0.6",
	} {
		content := kube.Content{"apiVersion": "apps/v1", "kind": "StatefulSet"}
		kube.Set(content, "v3.0.6", "metadata", "labels", "app.kubernetes.io/version")
		kube.Set(content, []any{kube.Content{"image": "proxy:9.9.9"}, kube.Content{"image": image}}, "spec", "template", "spec", "containers")
		if controller, err := kube.NewObject(content); err != nil || VersionOf(controller).String() != want {
			t.Errorf("%s: %s (%v), want %s", image, VersionOf(controller), err, want)
		}
	}
}
