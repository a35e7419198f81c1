package secrecy_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/secrecy"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func TestOnlyTheSameObjectIsMaskedForAnotherApplication(t *testing.T) {
	keeper, cluster := secrecy.New(mask.New(nil), &argocd.Settings{}, nil), &snapshot.Cluster{}
	application := func(name, namespace string) *argocd.Application {
		app := &argocd.Application{}
		app.Metadata.Name, app.Spec.Destination.Namespace = name, namespace
		return app
	}
	masks := func(app *argocd.Application) bool {
		content := kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "metadata": kube.Content{"name": "web"}, "data": kube.Content{"colour": "red"}}
		keeper.MaskRendered(app, cluster, content)
		return mask.Masked(kube.String(content, "data", "colour"))
	}
	byPlugin := application("shop", "shop")
	keeper.Add(byPlugin, cluster)
	if !masks(byPlugin) || !masks(application("sharer", "shop")) {
		t.Error("the plugin's object is not masked")
	}
	if masks(application("neighbour", "elsewhere")) {
		t.Error("an object of the same name in another namespace is masked")
	}
}
