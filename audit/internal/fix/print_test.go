package fix_test

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func printed(edit fix.Edit) string {
	var texts []string
	for _, snippet := range (fix.Fix{Edits: []fix.Edit{edit}}).Print().Snippets {
		texts = append(texts, strings.TrimSpace(snippet.Text))
	}
	return strings.Join(texts, "\n")
}

func TestEditsPrintAsSnippets(t *testing.T) {
	changed := podDifferences(podWith(t, "containers: [{name: a}, {name: b, image: old}]"), podWith(t, "containers: [{name: a}, {name: b, image: new}]"))
	for _, test := range []struct {
		edit fix.Edit
		want string
	}{
		{fix.Sync{Application: "argocd/shop", Prune: true}, "argocd app sync argocd/shop --prune"},
		{fix.Delete{Object: pod}, "kubectl delete pod/web --namespace=shop"},
		{
			fix.Delete{Object: kube.Key{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "it's $(id)"}},
			`kubectl delete 'clusterrole.rbac.authorization.k8s.io/it'\''s $(id)'`,
		},
		{fix.SetSyncOptions("", pod, "Replace=true"), "argocd.argoproj.io/sync-options: Replace=true"},
		{fix.Declare{Object: pod, Fields: changed}, "spec:\n  containers:\n  - name: b\n    image: new"},
		{fix.IgnoreRule(pod, changed), `.spec.containers[]? | select(.name == "b") | .image`},
		{fix.IgnoreRule(pod, podDifferences(podWith(t, "nodeSelector: {a/b: c}"), podWith(t, "nodeSelector: {a/b: d}"))), "- /spec/nodeSelector/a~1b"},
	} {
		if got := printed(test.edit); !strings.Contains(got, test.want) {
			t.Errorf("%T prints\n%s\nwant\n%s", test.edit, got, test.want)
		}
	}
}

func TestNoSnippetHoldsAMaskedOrHugeValue(t *testing.T) {
	secret := kube.Content{"apiVersion": "v1", "kind": "Secret", "data": kube.Content{"password": "aHVudGVyMg=="}}
	mask.New([]byte("a key for this test")).Object(secret)
	for name, value := range map[string]string{"masked": kube.String(secret, "data", "password"), "huge": strings.Repeat("a", 9<<10)} {
		plain, odd := podWith(t, "hostname: a"), kube.Content{"spec": kube.Content{"hostname": value}}
		for _, edit := range []fix.Edit{
			fix.Undo("Undo", pod, podDifferences(odd, plain), nil),
			fix.Declare{Object: pod, Fields: podDifferences(plain, odd)},
		} {
			if got := printed(edit); got != "" {
				t.Errorf("%T prints a %s value: %.200s", edit, name, got)
			}
		}
	}
}
