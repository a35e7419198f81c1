package triage

import (
	"testing"

	"github.com/driftaudit/driftaudit/internal/kube"
)

func TestStopAt(t *testing.T) {
	const annotation, paused = "metadata.annotations.", "its reconciliation is paused"
	for _, test := range []struct {
		kind, path string
		live       any
		want       string
	}{
		{"Deployment", "spec.replicas", int64(0), ScaledToZero},
		{"Deployment", "spec.replicas", int64(3), ""},
		{"Deployment", "spec.paused", true, "its rollouts are paused"},
		{"CronJob", "spec.suspend", true, "the job is suspended"},
		{"CronJob", "spec.suspend", false, ""},
		{"HelmRelease", "spec.suspend", true, "it is suspended"},
		{"VirtualMachine", "spec.runStrategy", "Halted", "it is stopped"},
		{"HorizontalPodAutoscaler", "spec.behavior.scaleUp.selectPolicy", "Disabled", "autoscaling is switched off"},
		{"ScaledObject", annotation + "autoscaling.keda.sh/paused-replicas", "0", "autoscaling is paused"},
		{"Bucket", annotation + "crossplane.io/paused", "true", paused},
		{"Bucket", annotation + "crossplane.io/paused", "false", ""},
		{"Bucket", annotation + "crossplane.io/paused", nil, ""},
		{"Cluster", annotation + "cluster.x-k8s.io/paused", "", paused},
		{"Kafka", annotation + "strimzi.io/pause-reconciliation", "true", paused},
		{"Application", annotation + "argocd.argoproj.io/skip-reconcile", "true", paused},
		{"Elasticsearch", annotation + "eck.k8s.elastic.co/managed", "false", paused},
		{"Cluster", annotation + "cnpg.io/reconciliationLoop", "disabled", paused},
		{"Cluster", annotation + "cnpg.io/hibernation", "on", "it is stopped"},
		{"Cluster", annotation + "cnpg.io/hibernation", "off", ""},
		{"Secret", "metadata.labels.reconcile.external-secrets.io/managed", "true", ""},
		{"Deployment", annotation + "example.com/menopause-study", "true", ""},
		{"ConfigMap", "data.paused", "true", ""},
	} {
		if got := StopAt(kube.Key{Kind: test.kind}, test.path, test.live); got != test.want {
			t.Errorf("%s %s = %v: got %q, want %q", test.kind, test.path, test.live, got, test.want)
		}
	}
}
