package facts_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
)

func TestNoiseHasItsReason(t *testing.T) {
	const (
		service   = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{name: http, port: 80, targetPort: 80, protocol: TCP}]}}"
		container = "spec.template.spec.containers[web]."
		notNoise  = ""
	)
	milliCPU := testapp.Deployed(testapp.With(testapp.Web, testapp.Container("resources: {limits: {cpu: 1000m}}")))
	nodePort := "spec: {ports: [{port: 80, nodePort: 30080}]}"
	for _, test := range []struct {
		name       string
		story      testapp.Story
		path, want string
	}{
		{"a default", web.Unrecorded("Deployment", "spec: {revisionHistoryLimit: 10}"), "spec.revisionHistoryLimit", "server-default"},
		{"another value than the default", web.Unrecorded("Deployment", "spec: {revisionHistoryLimit: 1}"), "spec.revisionHistoryLimit", notNoise},
		{"a node port", testapp.Deployed(service).Unrecorded("Service", nodePort), "spec.ports[80].nodePort", "allocated"},
		{"a node port that a person chose", testapp.Deployed(service).Edit("kubectl-edit", "Service", nodePort), "spec.ports[80].nodePort", notNoise},
		{"a quantity in another spelling", milliCPU, container + "resources.limits.cpu", "spelling"},
		{"a spelling that Argo CD shows", milliCPU.OutOfSync("Deployment"), container + "resources.limits.cpu", notNoise},
		{
			"a revision number", web.Edit("kube-controller-manager", "Deployment", "metadata: {annotations: {deployment.kubernetes.io/revision: '1'}}"),
			"metadata.annotations.deployment.kubernetes.io/revision", "bookkeeping",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := notNoise
			if noise := differenceAt(t, test.story, test.path).Noise; noise != nil {
				got = noise.Reason
			}
			if got != test.want {
				t.Errorf("the reason is %q, want %q", got, test.want)
			}
		})
	}
}
