package audit_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
)

func minimalObjects(t *testing.T, w *world) string {
	t.Helper()
	manifests, err := os.ReadFile(filepath.Join("testdata", "minimal.yaml"))
	must(t, err)
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	request, err := x509.CreateCertificateRequest(nil, &x509.CertificateRequest{}, key)
	must(t, err)
	encoded := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
	return strings.NewReplacer("NAME", w.name, "NUMBER", strconv.Itoa(len(w.name)), "REQUEST", encoded).Replace(string(manifests))
}

// assertEveryKind fails if the server stores a built-in kind that the manifests lack.
func assertEveryKind(t *testing.T, w *world, manifests string) {
	t.Helper()
	client, err := discovery.NewDiscoveryClientForConfig(w.cluster.Config)
	must(t, err)
	// An API that is registered and not served fails its own discovery, and no other.
	lists, _ := client.ServerPreferredResources()
	kinds := 0
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"create", "list"}}, lists) {
		for _, served := range list.APIResources {
			custom := strings.Contains(list.GroupVersion, "example.") || strings.HasPrefix(list.GroupVersion, "argoproj.io")
			if kinds++; !custom && served.Kind != "Event" && !regexp.MustCompile(`kind: `+served.Kind+`\b`).MatchString(manifests) {
				t.Errorf("testdata/minimal.yaml has no %s", served.Kind)
			}
		}
	}
	if kinds < 50 {
		t.Errorf("the server lists only %d kinds", kinds)
	}
}

func TestMinimalObjectsAreClean(t *testing.T) {
	eachKindOfApply(t, "minimal", func(t *testing.T, w *world) {
		manifests := minimalObjects(t, w)
		assertEveryKind(t, w, manifests)
		w.deploy(manifests)
		for _, finding := range w.audit() {
			t.Errorf("%s: %s", finding.Check, finding.Summary)
		}

		w.edit("apps", "Deployment", "x", "kubectl-edit", `{spec: {revisionHistoryLimit: 2, template: {spec: {initContainers: [{name: first, imagePullPolicy: IfNotPresent}]}}}}`)
		w.edit("batch", "CronJob", "x", "kubectl-patch", `{spec: {suspend: true}}`)
		w.edit("", "Service", "x", "kubectl-edit", `{spec: {type: NodePort}}`)
		w.edit("apps", "StatefulSet", "x", "kubectl-edit", `{spec: {updateStrategy: {rollingUpdate: {partition: 3}}}}`)
		w.edit("networking.k8s.io", "NetworkPolicy", "x", "kubectl-edit", `{spec: {policyTypes: [Egress]}}`)
		assertAlarms(t, w.audit(),
			"unmanaged-field Deployment/x /spec/revisionHistoryLimit /spec/template/spec/initContainers/0/imagePullPolicy",
			"unmanaged-field CronJob/x /spec/suspend",
			"unmanaged-field Service/x /spec/type",
			"unmanaged-field StatefulSet/x /spec/updateStrategy/rollingUpdate/partition",
			"unmanaged-field NetworkPolicy/x /spec/policyTypes")
	})
}
