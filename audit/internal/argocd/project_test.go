package argocd

import (
	"fmt"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func projectOf(t *testing.T, name, labels, spec string) *kube.Object {
	t.Helper()
	return objectOf(t, fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: %s, labels: {%s}}, spec: {%s}}", name, labels, spec))
}

func TestWhatAProjectForbids(t *testing.T) {
	const anywhere = "destinations: [{server: '*', namespace: '*'}], "
	quota, role := kube.Key{Kind: "ResourceQuota", Namespace: "shop", Name: "a"}, kube.Key{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "shop-reader"}
	for _, test := range []struct {
		spec    string
		key     kube.Key
		version Version
		want    string
	}{
		{spec: anywhere, key: quota},
		{spec: anywhere, key: role, want: "clusterResourceWhitelist"},
		{spec: "clusterResourceWhitelist: [{group: '*', kind: '*', name: 'shop-*'}]", key: role},
		{spec: "clusterResourceWhitelist: [{group: '*', kind: '*', name: other}]", key: role, want: "clusterResourceWhitelist"},
		{spec: "clusterResourceWhitelist: [{group: '*', kind: '*', name: other}]", key: role, version: Version{3, 2, 0}},
		{spec: "clusterResourceWhitelist: [{group: '*', kind: '*'}], clusterResourceBlacklist: [{group: 'rbac.*', kind: 'Cluster*'}]", key: role, want: "clusterResourceBlacklist"},
		{spec: anywhere + "namespaceResourceBlacklist: [{group: '', kind: ResourceQuota}]", key: quota, want: "namespaceResourceBlacklist"},
		{spec: anywhere + "namespaceResourceWhitelist: [{group: apps, kind: '*'}]", key: quota, want: "namespaceResourceWhitelist"},
		{spec: anywhere + "namespaceResourceWhitelist: []", key: quota, want: "namespaceResourceWhitelist"},
		{spec: "destinations: [{name: prod, namespace: 's*'}]", key: quota},
		{spec: "destinations: [{server: '*', namespace: '!kube-*'}]", key: quota},
		{spec: "destinations: [{server: '*', namespace: other}]", key: quota, want: DestinationsField},
		{spec: "destinations: [{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}]", key: quota, want: DestinationsField},
		{spec: "destinations: [{server: '*', namespace: '*'}, {name: '!prod', namespace: '*'}]", key: quota, want: DestinationsField},
	} {
		project := settingsOf(t, test.version, nil).Projects([]*kube.Object{projectOf(t, "shop", "", test.spec)})["shop"]
		if got := project.Forbids(test.key, Destination{Name: "prod", Server: "https://prod"}); got != test.want {
			t.Errorf("%+v: %q", test, got)
		}
	}
	if got := (Project{}).Forbids(role, Destination{}); got != "" {
		t.Errorf("a project that was not read forbids by %s", got)
	}
}

func TestAProjectInheritsFromGlobalProjects(t *testing.T) {
	settings := settingsOf(t, Version{}, kube.Content{"globalProjects": "[{projectName: global, labelSelector: {matchLabels: {tier: prod}}}]"})
	projects := settings.Projects([]*kube.Object{
		projectOf(t, "global", "", "syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, applications: ['*']}], destinations: [{server: '*', namespace: '*'}]"),
		projectOf(t, "chosen", "tier: prod", ""), projectOf(t, "other", "", ""),
	})
	for name, inherits := range map[string]bool{"chosen": true, "other": false} {
		blocks := projects[name].BlocksSync(&Application{}, time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
		permits := projects[name].Forbids(kube.Key{Kind: "Service", Namespace: "shop"}, Destination{Server: "https://prod"}) == ""
		if blocks != inherits || permits != inherits {
			t.Errorf("%s: blocks %t, permits %t", name, blocks, permits)
		}
	}
}
