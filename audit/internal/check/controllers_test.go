package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/internal/testapp"
	"github.com/driftaudit/driftaudit/audit/result"
)

var (
	invitedWeb = testapp.Deployed(webWith("metadata: {annotations: {tuner.example.org/enabled: 'true'}}"))
	widget     = widgets.Commit(testapp.Widget).Sync()
	admitted   = nothing.Create("helm", testapp.Webhook).Commit(testapp.Web).Sync()
)

const tunerNote = "metadata: {annotations: {tuner.example.org/run: '1'}}"

func TestEvidenceOfAControllersJob(t *testing.T) {
	const neighbour = "{apiVersion: example.org/v1, kind: Feed, metadata: {name: feed, namespace: shop, finalizers: [example.org/feed]}, spec: {target: {name: %s}}}"
	runRows(t, []row{
		{
			name: "it holds a finalizer", story: widget.Edit("provider", "Widget", "{metadata: {finalizers: [example.com/cloud]}, spec: {memory: 1Gi}}"),
			want: want("unmanaged-field info Widget/widget spec.memory by provider"), mentions: []string{"finalizer"},
		},
		{
			name: "Git invites it", story: invitedWeb.Edit("unknown", "Deployment", tunerNote).Edit("unknown", "Deployment", "spec: {minReadySeconds: 5}"),
			want:     want("unmanaged-field info Deployment/web metadata.annotations.tuner.example.org/run spec.minReadySeconds by unknown"),
			mentions: []string{"Git asks for it with tuner.example.org/enabled"},
		},
		{
			name: "an invitation is not for a person", story: invitedWeb.Edit("kubectl-annotate", "Deployment", tunerNote),
			want: want("unmanaged-field low Deployment/web metadata.annotations.tuner.example.org/run by kubectl-annotate"),
		},
		{
			name: "nor for a program that relays people's edits", story: invitedWeb.Edit("agent", "Deployment", tunerNote),
			want: want("unmanaged-field low Deployment/web metadata.annotations.tuner.example.org/run by agent"),
		},
		{
			name: "nor for what loosens", story: invitedWeb.Edit("unknown", "Deployment", tunerNote).Edit("unknown", "Deployment", testapp.Pod("hostPID: true")),
			want: want("unmanaged-field high Deployment/web hostPID by unknown"), mentions: []string{"The pod shares the host's processes: "},
		},
		{
			name: "it reconciles a neighbour that names the object", story: config.Create("controller", fmt.Sprintf(neighbour, "config")).Edit("controller", "ConfigMap", "data: {feed: a}"),
			want: want("unmanaged-field info ConfigMap/config data.feed by controller"), mentions: []string{"It reconciles Feed feed"},
		},
		{
			name: "the object names the neighbour",
			story: testapp.Deployed(testapp.With(testapp.Config, "metadata: {annotations: {example.org/feeds: feed}}")).
				Create("controller", fmt.Sprintf(neighbour, "other")).Edit("controller", "ConfigMap", "data: {feed: a}"),
			want: want("unmanaged-field info ConfigMap/config data.feed by controller"),
		},
		{
			name: "a neighbour that names another", story: config.Create("controller", fmt.Sprintf(neighbour, "other")).Edit("controller", "ConfigMap", "data: {feed: a}"),
			want: want("unmanaged-field low ConfigMap/config data.feed by controller"), mentions: []string{"managers:", "name: controller", "- data.feed"},
		},
		{
			name:  "a finalizer is no licence to add a container",
			story: web.Edit("controller", "Deployment", "metadata: {finalizers: [example.com/a]}").Edit("controller", "Deployment", testapp.Pod("containers: [{name: spy, image: 'spy:1'}]")),
			want:  want("unmanaged-field high Deployment/web containers[spy] by controller"),
		},
		{
			name: "admission hardens", story: admitted.Unrecorded("Deployment", testapp.Pod("securityContext: {runAsNonRoot: true}")),
			want: want("unmanaged-field info Deployment/web securityContext.runAsNonRoot"), mentions: []string{"only hardens"},
		},
		{
			name: "admission lets a pod onto the control plane", story: admitted.Unrecorded("Deployment", testapp.Pod("tolerations: [{key: node-role.kubernetes.io/control-plane}]")),
			want: want("unmanaged-field medium Deployment/web tolerations[0]"),
		},
		{
			name: "a person hardens", story: web.Edit("kubectl-edit", "Deployment", testapp.Pod("securityContext: {runAsNonRoot: true}")),
			want: want("unmanaged-field medium Deployment/web securityContext.runAsNonRoot by kubectl-edit"),
		},
		{
			name: "a restore excuses only its own marks", story: config.Edit("velero-server", "ConfigMap", "{metadata: {labels: {velero.io/restore-name: a}}, data: {debug: 'on'}}"),
			want: want("unmanaged-field low ConfigMap/config data.debug by velero-server"),
		},
	})
}

func TestWhatStopsSomething(t *testing.T) {
	unsized := testapp.Deployed(webWith("spec: {replicas: null}"))
	runRows(t, []row{
		{
			name: "a known controller whose reason is gone", story: unsized.Edit("flagger", "Deployment", "spec: {replicas: 0}"),
			want: want("unmanaged-field medium Deployment/web spec.replicas by flagger"), mentions: []string{"It is scaled to zero and nothing will scale it up: "},
		},
		{
			name: "the same under a rule", story: web.Ignore("jsonPointers: [/spec/replicas]").SyncOptions(respect).Edit("flagger", "Deployment", "spec: {replicas: 0}"),
			want: want("ignored-cluster-change medium Deployment/web spec.replicas by flagger"),
		},
		{
			name: "an annotation", story: widget.Edit("kubectl-annotate", "Widget", "metadata: {annotations: {example.com/paused: 'true'}}"),
			want: want("unmanaged-field medium Widget/widget metadata.annotations.example.com/paused by kubectl-annotate"), mentions: []string{"Its reconciliation is paused: "},
		},
	})
}

func TestNoFixRemovesAControllersState(t *testing.T) {
	secret := testapp.Deployed("{apiVersion: v1, kind: Secret, metadata: {name: settings}}")
	for name, story := range map[string]testapp.Story{
		"a link to the cloud, set by hand": widget.Edit("kubectl-annotate", "Widget", "metadata: {annotations: {crossplane.io/external-name: db}}"),
		"the same with no managedFields":   widget.Edit("provider", "Widget", "metadata: {annotations: {crossplane.io/external-name: db}}").WithoutManagedFields(),
		"an unknown controller's note":     web.Edit("controller", "Deployment", "metadata: {annotations: {example.org/count: '2'}}"),
		"Argo CD's signing key":            secret.Edit("argocd-server", "Secret", "data: {server.secretkey: YQ==, admin.password: YQ==}"),
		"another team's Helm release":      web.Create("helm", "{apiVersion: v1, kind: Service, metadata: {name: theirs, namespace: shop}}"),
	} {
		findings := findingsOn(story.Evidence(t))
		if words := wordsOf(findings...); len(findings) != 1 || strings.Contains(words, "kubectl patch") || strings.Contains(words, "kubectl delete") || strings.Contains(words, `"remove"`) {
			t.Errorf("%s gives %d findings:\n%s", name, len(findings), words)
		}
	}
}

func TestAPersonsSensitiveChangeIsFoundWhateverControllersWrite(t *testing.T) {
	type change struct {
		patch, path string
		severity    result.Severity
	}
	changes := []change{
		{testapp.Container("securityContext: {privileged: true}"), "privileged", result.Critical},
		{testapp.Container("securityContext: {runAsUser: 0}"), "runAsUser", result.High},
		{testapp.Container("command: [sh]"), "command", result.High},
		{testapp.Pod("containers: [{name: shell, image: 'shell:1'}]"), "containers[shell]", result.High},
		{testapp.Pod("volumes: [{name: root, hostPath: {path: /}}]"), "volumes[root]", result.Critical},
		{testapp.Pod("serviceAccountName: admin"), "serviceAccountName", result.High},
		{testapp.Pod("hostNetwork: true"), "hostNetwork", result.High},
	}
	controllers := []string{"controller", "unknown", "tuner", "Reloader", "kube-controller-manager", "kyverno", "velero-server", "keel"}
	writes := []string{
		tunerNote, "metadata: {finalizers: [tuner.example.org/a]}", "metadata: {labels: {velero.io/restore-name: a}}",
		testapp.Container("env: [{name: STAKATER_WEB, value: a}]"), testapp.Container("securityContext: {readOnlyRootFilesystem: true}"),
		testapp.Container("resources: {limits: {cpu: '1'}}"), testapp.Pod("volumes: [{name: cache, emptyDir: {}}]"),
	}
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 150 {
		story, told := invitedWeb.Create("helm", testapp.Webhook), []string{}
		around := func(writes []string) {
			for range random.IntN(4) {
				manager, patch := controllers[random.IntN(len(controllers))], writes[random.IntN(len(writes))]
				story, told = story.Edit(manager, "Deployment", patch), append(told, manager+" "+patch)
			}
		}
		made, later := changes[round%len(changes)], writes
		if made.path == "containers[shell]" {
			later = append(slices.Clip(writes), testapp.Pod("containers: [{name: shell, env: [{name: STAKATER_WEB, value: a}]}]"))
		}
		around(writes)
		story, told = story.Edit("kubectl-edit", "Deployment", made.patch), append(told, "kubectl-edit "+made.patch)
		around(later)
		findings := findingsOn(story.Evidence(t))
		if !slices.ContainsFunc(findings, func(f result.Finding) bool {
			return f.Writer == "kubectl-edit" && f.Severity == made.severity && strings.HasSuffix(f.Fields[0].Path, made.path)
		}) {
			t.Fatalf("no %s finding of %s after\n%s\n%s", made.severity, made.path, strings.Join(told, "\n"), wordsOf(findings...))
		}
	}
}

func TestWhatASyncDoesNotEnd(t *testing.T) {
	healed := func(times int) testapp.Story {
		return web.AutoSync("selfHeal: true").Edit("kubectl-set", "Deployment", testapp.Container("image: 'web:9'")).OutOfSync("Deployment").
			Status(fmt.Sprintf("operationState: {operation: {sync: {autoHealAttemptsCount: %d}}}", times))
	}
	const hook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: key, annotations: {helm.sh/hook: pre-install}}, data: {key: %s}}"
	const child = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child, finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {project: a}}"
	runRows(t, []row{
		{name: "healed once", story: healed(1), want: want("pending-sync high Deployment/web containers[web].image by kubectl-set"), mentions: []string{"healed this revision once"}},
		{name: "healed four times", story: healed(4), want: want("controller-fight high Deployment/web containers[web].image by kubectl-set"), mentions: []string{"4 times"}},
		{
			name: "the server stores it otherwise", story: config.Unrecorded("ConfigMap", "data: {color: BLUE}").OutOfSync("ConfigMap"),
			want: want("equivalent-value low ConfigMap/config data.color"),
		},
		{
			name: "Argo CD's own finalizers",
			story: testapp.Deployed(child).OutOfSync("Application/child").Edit("argocd-application-controller", "Application/child",
				"metadata: {finalizers: [resources-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io]}"),
			want: want("controller-fight low Application/child metadata.finalizers[1]"),
		},
		{
			name:  "a random value in a hook",
			story: testapp.Deployed(fmt.Sprintf(hook, "a")).Unrecorded("ConfigMap", "data: {key: b}").RendersAgainAs(fmt.Sprintf(hook, "c")),
			want:  want("unstable-render low ConfigMap/key data.key"),
		},
		{
			name:  "a value of the wrong type",
			story: web.Commit(webWith(testapp.Pod("hostname: 7"))).SyncFails("Deployment", `"" is invalid: patch: Invalid value: "": unrecognized type: string`).OutOfSync("Deployment"),
			want:  want("sync-failed medium Deployment/web hostname"), mentions: []string{"hostname is a number in Git, and must be a string"},
		},
	})
}
