package main

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testprogram"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

// release is the chart, installed beside a shop in a namespace that enforces the restricted Pod Security level.
type release struct {
	*shop
	namespace string
	api       kubernetes.Interface
	inbox     *testsmtp.Server
	// admin is where the person who installs it works, and root is the pods' file system.
	admin, root *workspace
}

// localValues points the values of docs/install.md at the test's own servers.
const localValues = `
argocdNamespace: %s
networkPolicy: {enabled: true}
smtpPassword: {existingSecret: driftaudit-keys}
config:
  mail:
    smtp: {host: %s, port: %d, caFile: /etc/smtp/ca.pem}
extraVolumes: [{name: smtp-ca, configMap: {name: smtp-ca}}]
extraVolumeMounts: [{name: smtp-ca, mountPath: /etc/smtp}]
`

// install follows docs/install.md, on a shop with one edited Deployment and one edited Secret.
func install(t *testing.T, name string, helmArgs ...string) *release {
	t.Helper()
	r := &release{root: newImage(t), shop: newShop(t, name), namespace: "driftaudit-" + name, admin: newWorkspace(t)}
	r.api, r.inbox = kubernetes.NewForConfigOrDie(r.cluster.Config), testsmtp.Start(t, testsmtp.Options{})
	cart, till := app{name: "cart"}, app{name: "till"}
	r.deploy(cart, till)
	r.edit(cart, "Deployment", addLabel)
	r.edit(till, "Secret", addSecretKey)

	r.admin.run(0, "keygen")
	smtpCA, err := os.ReadFile(r.inbox.CAFile)
	must(t, err)
	r.apply(r.namespace, fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: driftaudit-keys}, stringData: {smtp-password: %q}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: smtp-ca}, data: {ca.pem: %q}}
`, r.namespace, testsmtp.Password+"\n", smtpCA))

	r.admin.write("values.yaml", yamlExamples(page(t, "install.md"))[0])
	r.admin.write("local.yaml", fmt.Sprintf(localValues, r.argocd, testsmtp.Host, r.inbox.Port))
	must(t, testcluster.WriteKubeconfig(r.admin.path("kubeconfig"), r.cluster.Config, nil))
	r.helm(append([]string{"install", "driftaudit", "../../deploy/chart", "-f", r.admin.path("values.yaml"), "-f", r.admin.path("local.yaml"),
		"--set-file=signingKey.value=" + r.admin.path("driftaudit.key")}, helmArgs...)...)
	must(t, r.cluster.AwaitPermission(t.Context(), "system:serviceaccount:"+r.namespace+":driftaudit", "", testcluster.Read("apps", "deployments")))
	return r
}

func (r *release) helm(args ...string) string {
	r.t.Helper()
	cmd := testprogram.Command(r.t, "helm", append(args, "--namespace", r.namespace, "--kubeconfig", r.admin.path("kubeconfig"))...)
	cmd.Env = r.admin.env
	return testprogram.Output(r.t, cmd)
}

func (r *release) admit(pod *corev1.Pod) (*corev1.Pod, error) {
	return r.api.CoreV1().Pods(r.namespace).Create(r.t.Context(), pod, metav1.CreateOptions{})
}

// createJob does the controllers' part: it makes a Job from the CronJob, and has the server admit each of its pods.
func (r *release) createJob() []*corev1.Pod {
	t := r.t
	t.Helper()
	cronJob, err := r.api.BatchV1().CronJobs(r.namespace).Get(t.Context(), "driftaudit", metav1.GetOptions{})
	must(t, err)
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{GenerateName: "audit-"}, Spec: cronJob.Spec.JobTemplate.Spec}
	job, err = r.api.BatchV1().Jobs(r.namespace).Create(t.Context(), job, metav1.CreateOptions{})
	must(t, err)
	var pods []*corev1.Pod
	for index := range int(*job.Spec.Completions) {
		template := job.Spec.Template.DeepCopy()
		template.GenerateName = job.Name
		if container := &template.Spec.Containers[0]; *job.Spec.CompletionMode == batchv1.IndexedCompletion {
			container.Env = append(container.Env, corev1.EnvVar{Name: indexVariable, Value: strconv.Itoa(index)})
		}
		pod, err := r.admit(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})
		must(t, err)
		pods = append(pods, pod)
	}
	return pods
}

// runJob runs a Job to its end, and gives its result.
func (r *release) runJob() *result.Result {
	r.t.Helper()
	var processes []*process
	for _, pod := range r.createJob() {
		processes = append(processes, r.start(pod))
	}
	for _, p := range processes {
		logRecords(r.t, p.wait(0))
	}
	r.admin.run(0, "verify", r.root.path("var/lib/driftaudit/archive"), "--public-key=driftaudit.pub")
	return r.root.result("tmp/out")
}

func TestChartAsTheInstallPageHasIt(t *testing.T) {
	t.Parallel()
	r := install(t, "page")
	var doctor corev1.Pod
	must(t, yaml.Unmarshal([]byte(r.helm("get", "hooks", "driftaudit")), &doctor))
	unconfined := doctor.DeepCopy()
	unconfined.Spec.Containers[0].SecurityContext = nil
	_, err := r.admit(unconfined)
	contains(t, fmt.Sprint(err), `violates PodSecurity "restricted`)
	admitted, err := r.admit(&doctor)
	must(t, err)
	contains(t, r.start(admitted).wait(0), "ok       mail", " 0 failed")

	res := r.runJob()
	equal(t, "findings", fieldsOf(res.Findings), []string{"cart" + labelFinding})
	equal(t, "the revision from the private repository", res.Applications[0].Sources[0].Revision, r.repo.Git("rev-parse", "main"))
	contains(t, onlyMail(t, r.inbox).Text, r.argocd+"/cart")

	r.runJob()
	equal(t, "further mails this week", len(r.inbox.Take(t)), 0)
}

func TestChartWithSecretsAllowedAndTwoShards(t *testing.T) {
	t.Parallel()
	r := install(t, "secrets", "--set=rbac.readSecrets=true,rbac.readArgoCDSecrets=false,shards=2,archive.accessModes={ReadWriteMany}",
		"--set-string=maskKey.value=a key given as a value")
	res := r.runJob()
	equal(t, "findings", fieldsOf(res.Findings), []string{"cart" + labelFinding, "till" + keyFinding})
	equal(t, "coverage", res.Totals.Applications, result.CoverageCounts{Discovered: 2, Audited: 2})
	equal(t, "gaps", res.Gaps, []result.Gap{})
	contains(t, onlyMail(t, r.inbox).Subject, "2/2 audited")
}

func TestChartWithNoSecretsStillFindsHandEdits(t *testing.T) {
	t.Parallel()
	waivers := newWorkspace(t)
	waivers.write("waivers.yaml", waiver("*/cart", "2099-01-01"))
	r := install(t, "nosecrets", "--set=rbac.readArgoCDSecrets=false", "--set-file=waivers="+waivers.path("waivers.yaml"))
	res := r.runJob()
	equal(t, "findings", fieldsOf(res.Findings), []string{"cart" + labelFinding})
	equal(t, "waived", res.Findings[0].Waived(), true)
	equal(t, "coverage", res.Totals.Applications, result.CoverageCounts{Discovered: 2, Partial: 2})
	contains(t, fmt.Sprint(res.Gaps), "Secret")
}
