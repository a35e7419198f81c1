package triage

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestStakeAt(t *testing.T) {
	const pod = "spec.template.spec."
	rbac := func(kind string) kube.Key { return kube.Key{Group: "rbac.authorization.k8s.io", Kind: kind} }
	admin := kube.Content{"roleRef": kube.Content{"name": "cluster-admin"}}
	for _, test := range []struct {
		key    kube.Key
		object kube.Content
		path   string
		live   any
		want   result.Severity
	}{
		{path: pod + "containers[a].securityContext.privileged", live: true, want: result.Critical},
		{path: pod + "containers[a].securityContext.privileged", live: false},
		{path: pod + "securityContext", live: kube.Content{"runAsNonRoot": true, "runAsUser": int64(1000)}},
		{path: pod + "securityContext", live: kube.Content{"runAsNonRoot": true, "runAsUser": int64(0)}, want: result.High},
		{path: pod + "securityContext.runAsNonRoot", want: result.High},
		{path: pod + "securityContext.seccompProfile.type", live: "RuntimeDefault"},
		{path: pod + "securityContext.seccompProfile.type", live: "Unconfined", want: result.High},
		{path: pod + "containers[a].securityContext.capabilities", live: kube.Content{"drop": []any{"ALL"}}},
		{path: pod + "containers[a].securityContext.capabilities", live: kube.Content{"add": []any{"NET_ADMIN"}}, want: result.High},
		{path: pod + "initContainers[a]", live: kube.Content{"securityContext": kube.Content{"privileged": true}}, want: result.Critical},
		{path: pod + "containers[a]", live: kube.Content{"name": "a"}, want: result.High},
		{path: pod + "containers[a].env[image]", live: kube.Content{"name": "image"}},
		{path: pod + "containers[a].imagePullPolicy", live: "Always"},
		{path: pod + "volumes[a]", live: kube.Content{"hostPath": kube.Content{"path": "/"}}, want: result.Critical},
		{path: pod + "volumes[a].hostPath"},
		{path: "metadata.annotations.example.com/container.image", live: "a"},
		{path: "data.app.image", live: "a"},
		{key: rbac("Role"), path: "rules[1]", live: kube.Content{"verbs": []any{"*"}}, want: result.Critical},
		{key: rbac("Role"), path: "rules[1]", live: kube.Content{"verbs": []any{"get"}}, want: result.High},
		{key: rbac("ClusterRoleBinding"), object: admin, path: "subjects[a]", live: kube.Content{}, want: result.Critical},
		{key: rbac("ClusterRoleBinding"), object: admin, path: "subjects[a]", want: result.High},
		{key: kube.Key{Group: "example.com", Kind: "Role"}, path: "rules[0]", live: "*"},
	} {
		if got := New(nil, nil).StakeAt(test.key, test.object, test.path, test.live).Severity; got != test.want {
			t.Errorf("%s %s = %v is %q, want %q", test.key.Kind, test.path, test.live, got, test.want)
		}
	}
}
