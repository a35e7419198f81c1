package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

func podOf(t *testing.T, manifests string) corev1.PodTemplateSpec {
	t.Helper()
	return objectsOf[batchv1.CronJob](t, manifests, "CronJob")[0].Spec.JobTemplate.Spec.Template
}

func TestATagMayBeANumber(t *testing.T) {
	values := filepath.Join(t.TempDir(), "values.yaml")
	for written, want := range map[string]string{"20261229": "20261229", "0": "0", "1.5": "1.5", `"1.10"`: "1.10", "0.1.0": "0.1.0"} {
		if err := os.WriteFile(values, []byte("image: {repository: driftaudit, tag: "+written+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		manifests := testprogram.Output(t, testprogram.Command(t, "helm", "template", "chart", "--kube-version=1.34.0", "-f", values))
		if got := podOf(t, manifests).Spec.Containers[0].Image; got != "driftaudit:"+want {
			t.Errorf("tag: %s gave %s", written, got)
		}
	}
	if got := podOf(t, template(t, "--set=image.tag=1234567")).Spec.Containers[0].Image; got != "driftaudit:1234567" {
		t.Errorf("--set gave %s", got)
	}
}

func TestIdentitiesReachTheAccountAndThePod(t *testing.T) {
	manifests := template(t, "--set=identity.aws.roleARN=arn:role,identity.gcp.serviceAccount=a@b,identity.azure.clientID=c,serviceAccount.annotations.own=kept")
	want := map[string]string{
		"eks.amazonaws.com/role-arn": "arn:role", "iam.gke.io/gcp-service-account": "a@b", "azure.workload.identity/client-id": "c", "own": "kept",
	}
	if diff := cmp.Diff(want, objectsOf[corev1.ServiceAccount](t, manifests, "ServiceAccount")[0].Annotations); diff != "" {
		t.Error(diff)
	}
	if labels := podOf(t, manifests).Labels; labels["azure.workload.identity/use"] != "true" {
		t.Errorf("the pod has the labels %v", labels)
	}
}

func TestSecretsReachThePodAsFiles(t *testing.T) {
	manifests := template(t, "--set=argocdToken.value=token,argocdCA.existingSecret=tls,smtpClientSecret.value=secret,kubeconfig.value=contexts")
	pod, data := podOf(t, manifests).Spec, objectsOf[corev1.Secret](t, manifests, "Secret")[0].Data
	mounted := map[string]string{}
	for _, source := range pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == "secrets" })].Projected.Sources {
		item := source.Secret.Items[0]
		mounted["/etc/driftaudit/secrets/"+item.Path] = source.Secret.Name + "/" + string(data[item.Key])
	}
	for flag, want := range map[string]string{
		"argocd-token-file": "driftaudit/token", "argocd-ca-file": "tls/", "smtp-client-secret-file": "driftaudit/secret", "kubeconfig": "driftaudit/contexts",
	} {
		given := false
		for path, content := range mounted {
			given = given || content == want && slices.Contains(pod.Containers[0].Args, "--"+flag+"="+path)
		}
		if !given {
			t.Errorf("--%s does not lead to %s: %v, %v", flag, want, pod.Containers[0].Args, mounted)
		}
	}
}
