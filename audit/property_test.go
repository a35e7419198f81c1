package audit_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// part is an optional piece of a pod: where it goes, a value for Git, and a leaf of that value with another value.
type part struct {
	inContainer bool
	field       string
	value       string
	leaf        string
	other       string
}

var parts = []part{
	{true, "env", `[{"name":"A","value":"1"}]`, "/0/value", `"2"`},
	{true, "envFrom", `[{"configMapRef":{"name":"a"}}]`, "/0/configMapRef/name", `"b"`},
	{true, "args", `["--port","80"]`, "/1", `"81"`},
	{true, "workingDir", `"/a"`, "", `"/b"`},
	{true, "ports", `[{"containerPort":80,"name":"http"}]`, "/0/name", `"web"`},
	{true, "resources", `{"limits":{"memory":"1024Mi"}}`, "/limits/memory", `"2Gi"`},
	{true, "livenessProbe", `{"httpGet":{"port":80}}`, "/httpGet/port", `81`},
	{true, "securityContext", `{"allowPrivilegeEscalation":false}`, "/allowPrivilegeEscalation", `true`},
	{true, "terminationMessagePolicy", `"FallbackToLogsOnError"`, "", `"File"`},
	{false, "volumes", `[{"name":"a","secret":{"secretName":"a"}}]`, "/0/secret/secretName", `"b"`},
	{false, "tolerations", `[{"key":"a","operator":"Exists"}]`, "/0/key", `"b"`},
	{false, "nodeSelector", `{"example.com/pool":"a"}`, "/example.com~1pool", `"b"`},
	{false, "initContainers", `[{"name":"first","image":"a:1"}]`, "/0/image", `"a:2"`},
	{false, "securityContext", `{"runAsUser":0}`, "/runAsUser", `1000`},
	{false, "imagePullSecrets", `[{"name":"a"}]`, "", ""},
	{false, "automountServiceAccountToken", `false`, "", `true`},
	{false, "terminationGracePeriodSeconds", `0`, "", `5`},
}

// workload is a random workload with one random edit to make to it.
type workload struct {
	group, kind, name string
	manifest          kube.Content
	patch             string
	// pointer is the node that the patch touches.
	pointer string
}

func randomWorkload(t *testing.T, random *rand.Rand, name string) workload {
	t.Helper()
	w := workload{group: "apps", kind: []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob"}[random.IntN(4)], name: name}
	var containers []any
	for i := range 1 + random.IntN(3) {
		containers = append(containers, kube.Content{"name": fmt.Sprint("c", i), "image": []string{"a", "a:1", "a:latest"}[random.IntN(3)]})
	}
	pod, labels, prefix := kube.Content{"containers": containers}, kube.Content{"app": name}, "/spec/template/spec"
	template := kube.Content{"metadata": kube.Content{"labels": labels}, "spec": pod}
	spec := kube.Content{"selector": kube.Content{"matchLabels": labels}, "template": template}
	if w.kind == "CronJob" {
		w.group, prefix, pod["restartPolicy"] = "batch", "/spec/jobTemplate"+prefix, "Never"
		spec = kube.Content{"schedule": "0 0 * * *", "jobTemplate": kube.Content{"spec": kube.Content{"template": template}}}
	}
	w.manifest = kube.Content{"apiVersion": w.group + "/v1", "kind": w.kind, "metadata": kube.Content{"name": name}, "spec": spec}
	edited := random.IntN(len(parts))
	for i, p := range parts {
		holder, pointer := pod, prefix+"/"+p.field
		if index := random.IntN(len(containers)); p.inContainer {
			holder, pointer = kube.Map(containers[index]), fmt.Sprintf("%s/containers/%d/%s", prefix, index, p.field)
		}
		inGit := random.IntN(2) == 0
		if inGit {
			holder[p.field] = json.RawMessage(p.value)
		}
		switch {
		case i != edited:
		case !inGit:
			w.pointer, w.patch = pointer, fmt.Sprintf(`[{"op":"add","path":%q,"value":%s}]`, pointer, p.value)
		case p.other != "" && random.IntN(2) == 0:
			w.pointer, w.patch = pointer+p.leaf, fmt.Sprintf(`[{"op":"replace","path":%q,"value":%s}]`, pointer+p.leaf, p.other)
		default:
			w.pointer, w.patch = pointer, fmt.Sprintf(`[{"op":"remove","path":%q}]`, pointer)
		}
	}
	return w
}

func TestOneRandomEditIsExactlyOneField(t *testing.T) {
	const seed, count = 20260105, 80
	random := rand.New(rand.NewPCG(seed, 0))
	eachKindOfApply(t, "random", func(t *testing.T, w *world) {
		var manifests strings.Builder
		workloads := make([]workload, count)
		for i := range workloads {
			workloads[i] = randomWorkload(t, random, fmt.Sprint("w", i))
			encoded, err := json.Marshal(workloads[i].manifest)
			must(t, err)
			fmt.Fprintf(&manifests, "---\n%s\n", encoded)
		}
		w.deploy(manifests.String())
		for _, finding := range w.audit() {
			t.Errorf("before any edit: %s: %s", finding.Check, finding.Summary)
		}

		for _, workload := range workloads {
			w.edit(workload.group, workload.kind, workload.name, "kubectl-edit", workload.patch)
		}
		findings := w.audit()
		var undo []string
		for _, workload := range workloads {
			own := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return f.Resource.Name != workload.name })
			if len(own) != 1 || len(own[0].Fields) != 1 || !covers(own[0].Fields[0].Pointer, workload.pointer) || own[0].Severity == result.Info {
				t.Errorf("after %s: %q", workload.patch, alarms(own))
			} else if own[0].Check == "unmanaged-field" && len(undo) < 8 {
				undo = append(undo, own[0].Fix.Snippets[0].Text)
			}
		}

		w.paste(undo...)
		if left := w.audit(); len(undo) == 0 || len(left) != len(findings)-len(undo) {
			t.Errorf("%d findings, and %d after pasting %d fixes", len(findings), len(left), len(undo))
		}
	})
}

func TestAFixIsSafeToPasteWhateverTheNames(t *testing.T) {
	w := newWorld(t, "quoting", false)
	const name = `a b;'$(touch "x")'`
	manifest, err := json.Marshal(kube.Content{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": kube.Content{"name": name}})
	must(t, err)
	w.deploy(string(manifest))
	w.edit("rbac.authorization.k8s.io", "Role", name, "kubectl-edit", `{"rules": [{"apiGroups": ["*"], "resources": ["it's $HOME"], "verbs": ["*"]}]}`)
	findings := w.audit()
	if len(findings) != 1 || findings[0].Severity != result.Critical {
		t.Fatalf("findings: %+v", findings)
	}
	w.paste(findings[0].Fix.Snippets[0].Text)
	assertAlarms(t, w.audit())
}
