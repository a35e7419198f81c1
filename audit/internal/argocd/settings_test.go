package argocd

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func objectOf(t *testing.T, text string) *kube.Object {
	t.Helper()
	if text == "" {
		return nil
	}
	object := &kube.Object{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func controllerWith(t *testing.T, container string) *kube.Object {
	t.Helper()
	if container == "" {
		return nil
	}
	return objectOf(t, "{apiVersion: apps/v1, kind: StatefulSet, spec: {template: {spec: {containers: ["+container+"]}}}}")
}

func TestThePollPeriod(t *testing.T) {
	const variable = "env: [{name: ARGOCD_RECONCILIATION_TIMEOUT, value: 2d}]"
	for _, test := range []struct {
		configured, container string
		want                  time.Duration
	}{
		{"", "", 3 * time.Minute}, {"1d", "", 24 * time.Hour}, {"0s", "", 0}, {"0", "", 0}, {"soon", "", 3 * time.Minute}, {"-1s", "", 3 * time.Minute},
		{"10m", "{" + variable + "}", 48 * time.Hour},
		{"10m", "{args: [--app-resync, '3600'], " + variable + "}", time.Hour},
		{"10m", "{command: [controller, --app-resync=60, --app-resync-jitter=5]}", time.Minute},
	} {
		configMap := objectOf(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, data: {timeout.reconciliation: %q}}", test.configured))
		if got := NewSettings("argocd", Version{}, configMap, nil, controllerWith(t, test.container)).PollEvery; got != test.want {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestWhichApplicationsAreArgoCDs(t *testing.T) {
	const referred = "{env: [{name: ARGOCD_APPLICATION_NAMESPACES, valueFrom: {}}]}"
	listing := func(patterns string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, data: {application.namespaces: %q}}", patterns)
	}
	for _, test := range []struct {
		namespace, parameters, container string
		project                          Project
		want                             string
	}{
		{namespace: "argocd", parameters: listing("")},
		{namespace: "team-a", parameters: listing("other, team-*"), container: referred},
		{namespace: "team-a", parameters: listing("/^team-[a-c]$/")},
		{namespace: "team-a", parameters: listing("other"), container: "{args: [--application-namespaces, team-a, --application-namespaces=b]}"},
		{namespace: "team-a", container: referred},
		{namespace: "team-a"},
		{namespace: "team-a", container: "{name: controller}", want: "application.namespaces"},
		{namespace: "team-x", parameters: listing("/^team-[a-c]$/"), want: "application.namespaces"},
		{namespace: "team-a", parameters: listing("*"), project: Project{Name: "shop", SourceNamespaces: []string{"team-*"}}},
		{namespace: "team-a", parameters: listing("*"), project: Project{Name: "shop"}, want: "sourceNamespaces of the project shop"},
	} {
		app := &Application{}
		app.Metadata.Namespace = test.namespace
		got := NewSettings("argocd", Version{}, nil, objectOf(t, test.parameters), controllerWith(t, test.container)).Disowns(app, test.project)
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%+v: %q", test, got)
		}
	}
}

func TestSettingsThatStopEveryComparison(t *testing.T) {
	for _, test := range []struct {
		version    Version
		key, value string
		stops      bool
	}{
		{Version{}, "resource.customizations.ignoreResourceUpdates.all", "jsonPointers: /status", true},
		{Version{}, "resource.customizations.ignoreResourceUpdates.all", "jsonPointers: [/status]", false},
		{Version{}, "resource.customizations", "Service: {ignoreResourceUpdates: 'jsonPointers: ['}", true},
		{Version{}, "resource.customizations.useOpenLibs.Service", "yes", true},
		{Version{3, 6, 0}, SelectorsKey, "- selector: 'a in b'", true},
		{Version{3, 5, 1}, SelectorsKey, "- selector: 'a in b'", false},
	} {
		if faults := settingsOf(t, test.version, kube.Content{test.key: test.value}).Faults; (len(faults) > 0) != test.stops {
			t.Errorf("%+v: %v", test, faults)
		}
	}
}

func TestAKnownTypeThatIsNotKnownIsDropped(t *testing.T) {
	settings := settingsOf(t, Version{}, kube.Content{
		"resource.customizations.knownTypeFields.example.com_Thing":   "[{field: a, type: core/v1/ResourceList}, {field: b, type: core/v1/Podspec}, {field: c, type: core/Quantity}]",
		"resource.customizations.knownTypeFields.argoproj.io_Rollout": "[{field: spec.other, type: apps/v1/Deployment}]",
	})
	want := map[string][]knownTypeField{
		"example.com/Thing":   {{"a", "core/v1/ResourceList"}, {"c", "core/Quantity"}},
		"argoproj.io/Rollout": {{"spec.template.spec", "core/v1/PodSpec"}},
	}
	if !reflect.DeepEqual(settings.knownTypeFields, want) || len(settings.Disregarded) != 2 || len(settings.Faults) > 0 {
		t.Errorf("fields %v, disregarded %v, faults %v", settings.knownTypeFields, settings.Disregarded, settings.Faults)
	}
}

func TestResourceSelectors(t *testing.T) {
	data := kube.Content{SelectorsKey: "[{kinds: [ConfigMap], selector: 'tier!=generated'}, {clusters: ['https://other'], selector: never}]"}
	for _, test := range []struct {
		version            Version
		kind, tier         string
		unwatched, leftOut bool
	}{
		{Version{3, 6, 7}, "ConfigMap", "generated", true, true},
		{Version{3, 6, 3}, "ConfigMap", "generated", true, false},
		{Version{3, 5, 1}, "ConfigMap", "generated", false, false},
		{Version{3, 6, 7}, "ConfigMap", "web", false, false},
		{Version{3, 6, 7}, "Secret", "generated", false, false},
	} {
		settings, target := settingsOf(t, test.version, data), &Target{Key: kube.Key{Kind: test.kind}, Content: kube.Content{}}
		kube.Set(target.Content, test.tier, "metadata", "labels", "tier")
		selector, setting := settings.FailedSelector(target.Key, target.Labels(), "https://own"), settings.LeavesOut(target, "https://own")
		if (selector != "") != test.unwatched || (setting == SelectorsKey) != test.leftOut {
			t.Errorf("%+v: the selector %q, the setting %q", test, selector, setting)
		}
	}
}
