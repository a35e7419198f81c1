package deploy

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

var update = flag.Bool("update", false, "rewrite the plain manifests from the chart")

var templateArgs = []string{
	"template", "driftaudit", "chart", "--namespace=driftaudit", "--skip-tests", "--kube-version=1.34.0",
	"--set=image.repository=driftaudit,image.tag=unset",
}

func template(t *testing.T, args ...string) string {
	t.Helper()
	return testprogram.Output(t, testprogram.Command(t, "helm", slices.Concat(templateArgs, args)...))
}

// objectsOf decodes the documents of one kind, and refuses a field that the kind does not have.
func objectsOf[T any](t *testing.T, manifests, kind string) []T {
	t.Helper()
	var objects []T
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var meta metav1.TypeMeta
		var object T
		if err := yaml.Unmarshal([]byte(document), &meta); err != nil {
			t.Fatal(err)
		} else if meta.Kind != kind {
			continue
		}
		if err := yaml.UnmarshalStrict([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		objects = append(objects, object)
	}
	return objects
}

func TestManifestsAreInStepWithTheChart(t *testing.T) {
	const header = "# Generated from the chart by `make generate`. Change it in kustomization.yaml.\n"
	// Releases of Helm differ in these.
	trimmings := regexp.MustCompile(`(?m)^(# Source: .*)?\n`)
	for file, args := range map[string][]string{
		"driftaudit.yaml":          nil,
		"read-secrets.yaml":        {"--set=rbac.readSecrets=true", "--show-only=templates/rbac-secrets.yaml"},
		"read-argocd-secrets.yaml": {"--set=rbac.readArgoCDSecrets=true", "--show-only=templates/rbac-argocd-secrets.yaml"},
	} {
		path, want := filepath.Join("manifests", file), header+trimmings.ReplaceAllString(template(t, args...), "")
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(path)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s is stale; run `make generate`:\n%s", path, diff)
		}
	}
}

func TestKustomizationSetsTheImageAndTheConfig(t *testing.T) {
	manifests := testprogram.Output(t, testprogram.Command(t, "kustomize", "build", "manifests"))
	container := objectsOf[batchv1.CronJob](t, manifests, "CronJob")[0].Spec.JobTemplate.Spec.Template.Spec.Containers[0]
	const image = "registry.example.com/driftaudit:0.1.0"
	if container.Image != image || !slices.Contains(container.Env, corev1.EnvVar{Name: "DRIFTAUDIT_IMAGE", Value: image}) {
		t.Errorf("image %s, variables %v", container.Image, container.Env)
	}
	if config := objectsOf[corev1.ConfigMap](t, manifests, "ConfigMap")[0].Data["config.yaml"]; strings.TrimSpace(config) != "teamLabel: team" {
		t.Errorf("config %q", config)
	}
}

func rulesOf(t *testing.T, manifests string) []rbacv1.PolicyRule {
	t.Helper()
	var rules []rbacv1.PolicyRule
	for _, role := range slices.Concat(objectsOf[rbacv1.Role](t, manifests, "Role"), objectsOf[rbacv1.Role](t, manifests, "ClusterRole")) {
		rules = append(rules, role.Rules...)
	}
	if len(rules) == 0 {
		t.Fatal("no rules")
	}
	return rules
}

func TestRolesOnlyGetAndList(t *testing.T) {
	for _, rule := range rulesOf(t, template(t, "--set=rbac.readSecrets=true,rbac.readArgoCDSecrets=true")) {
		if !slices.Equal(rule.Verbs, []string{"get", "list"}) || slices.Contains(rule.APIGroups, "*") {
			t.Errorf("too wide: %v", rule)
		}
	}
}

func TestDefaultRolesReachNoSecretAndNoCoreSubresource(t *testing.T) {
	for _, rule := range rulesOf(t, template(t)) {
		for _, resource := range rule.Resources {
			if slices.Contains(rule.APIGroups, "") && (resource == "secrets" || strings.ContainsAny(resource, "*/")) {
				t.Errorf("the core group's %s is readable", resource)
			}
		}
	}
}

func TestCronJobIsBoundedAndReadOnly(t *testing.T) {
	spec := objectsOf[batchv1.CronJob](t, template(t, "--set=timeoutMinutes=20,timeZone=Europe/Berlin"), "CronJob")[0].Spec
	job := spec.JobTemplate.Spec
	container := job.Template.Spec.Containers[0]
	for claim, holds := range map[string]bool{
		"runs never overlap":                spec.ConcurrencyPolicy == batchv1.ForbidConcurrent,
		"the archive knows the time zone":   *spec.TimeZone == "Europe/Berlin" && slices.Contains(container.Args, "--time-zone=Europe/Berlin"),
		"the audit stops before the pod":    slices.Contains(container.Args, "--timeout=20m") && *job.ActiveDeadlineSeconds > 2*20*60,
		"the root is read-only":             *container.SecurityContext.ReadOnlyRootFilesystem,
		"memory is limited":                 !container.Resources.Limits.Memory().IsZero() && container.Env[0].Name == "GOMEMLIMIT",
		"bad config and gates aren't rerun": slices.Equal(job.PodFailurePolicy.Rules[0].OnExitCodes.Values, []int32{2, 3}),
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestWaiversReachThePodAsWritten(t *testing.T) {
	const waivers = "  # {{ .Release.Name }} <b>\r\n- reason: \"tab\there\"\n\n"
	file := filepath.Join(t.TempDir(), "waivers.yaml")
	if err := os.WriteFile(file, []byte(waivers), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := objectsOf[corev1.ConfigMap](t, template(t, "--set-file=waivers="+file), "ConfigMap")[0].Data["waivers.yaml"]; got != waivers {
		t.Errorf("got %q", got)
	}
}

func TestBucketNeedsNoClaim(t *testing.T) {
	manifests := template(t, "--set=archive.url=s3://evidence/prod,shards=3,prometheusRule.enabled=true")
	if strings.Contains(manifests, "ersistentVolumeClaim") || !strings.Contains(manifests, "--archive=s3://evidence/prod") ||
		!strings.Contains(manifests, `kube_cronjob_status_last_successful_time{namespace="driftaudit", cronjob="driftaudit"}`) {
		t.Error(manifests)
	}
}

func TestAnAuditLogIsMountedOrNamed(t *testing.T) {
	const url = "s3://logs/prod?region=eu-west-1"
	manifests := template(t, "--set-literal=auditLog.url="+url, "--set=auditLog.volume.persistentVolumeClaim.claimName=logs,auditLog.subPath=prod")
	pod := objectsOf[batchv1.CronJob](t, manifests, "CronJob")[0].Spec.JobTemplate.Spec.Template.Spec
	container, volume := pod.Containers[0], pod.Volumes[len(pod.Volumes)-1]
	mount := corev1.VolumeMount{Name: volume.Name, MountPath: "/var/log/audit", SubPath: "prod", ReadOnly: true}
	if !slices.Contains(container.Args, "--audit-log="+url) || !slices.Contains(container.Args, "--audit-log="+mount.MountPath) {
		t.Errorf("arguments: %q", container.Args)
	}
	if !cmp.Equal(container.VolumeMounts[len(container.VolumeMounts)-1], mount) || volume.PersistentVolumeClaim.ClaimName != "logs" {
		t.Errorf("%+v is mounted as %+v", volume, container.VolumeMounts)
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, cause := range map[string]string{
		"image.repository=":    "image.repository is required",
		"image.tag=":           "image.tag or image.digest",
		"shedule=x":            "shedule",
		"rbac.extraGroups={*}": "extraGroups",
		"goMemLimit=1Gi":       "goMemLimit",
		"shards=2":             "shards need storage that they share",
		"archive.url=/data":    "url",
		"maskKey.value=a,maskKey.existingSecret=b":                                        "not both",
		"identity.aws.roleARN=reader":                                                     "roleARN",
		"identity.gcp.serviceAccount=a,serviceAccount.create=false,serviceAccount.name=b": "annotate yours instead",
		"serviceAccount.create=false":                                                     "serviceAccount.name is required",
	} {
		output, err := testprogram.Command(t, "helm", append(slices.Clone(templateArgs), "--set="+values)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), cause) {
			t.Errorf("%s: %v, want a refusal that says %q:\n%s", values, err, cause, output)
		}
	}
}
