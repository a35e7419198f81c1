package audit_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

var hostileRounds = flag.Int("hostile-rounds", 1, "how often each kind of hostile Application or object is drawn")

// intruder draws one hostile Application, with what it owns, or one hostile object.
type intruder struct {
	*tenancy
	*rand.Rand
	name string
}

func pick[T any](in intruder, choices ...T) T { return choices[in.IntN(len(choices))] }

func (in intruder) nested() any {
	var node any = "x"
	for range 400 + in.IntN(2000) {
		node = pick[any](in, kube.Content{"a": node}, []any{node})
	}
	return node
}

// spoil puts values of the wrong type or size at a few places below a node.
func (in intruder) spoil(node kube.Content) {
	for range 1 + in.IntN(3) {
		junk := pick[any](in, nil, true, -1, 1e300, "", "*", "{[", "2999-01-01T00:00:00Z", strings.Repeat("é", 20_000), []any{nil}, []any{[]any{}}, kube.Content{"": nil})
		for at := node; len(at) > 0; {
			name := pick(in, slices.Sorted(maps.Keys(at))...)
			child := at[name]
			if items := kube.List(child); len(items) > 0 {
				child = pick(in, items...)
			}
			if len(kube.Map(child)) == 0 || in.IntN(5) == 0 {
				at[name] = junk
				break
			}
			at = kube.Map(child)
		}
	}
}

// stray gives an object in a namespace of its own.
func (in intruder) stray(apiVersion, kind, name string, rest kube.Content) []kube.Content {
	rest["apiVersion"], rest["kind"] = apiVersion, kind
	kube.Set(rest, name, "metadata", "name")
	kube.Set(rest, "tenant-"+in.name, "metadata", "namespace")
	return []kube.Content{rest}
}

// withStatus gives a tenant whose Application has a full status.
func (in intruder) withStatus() []kube.Content {
	all := in.tenant(in.name, []string{".data.a"}, editedData)
	source, revision, at := kube.Get(all[0], "spec", "source"), strings.TrimSpace(in.repository.Git("rev-parse", "main")), "2020-01-01T00:00:00Z"
	resource := kube.Content{"version": "v1", "kind": "ConfigMap", "namespace": "tenant-" + in.name, "name": "c", "status": "OutOfSync"}
	all[0]["status"] = clone(in.t, kube.Content{
		"reconciledAt": at, "controllerNamespace": "argocd", "sourceType": "Directory", "resources": []any{resource},
		"sync":           kube.Content{"status": "OutOfSync", "revision": revision, "comparedTo": kube.Content{"source": source}},
		"history":        []any{kube.Content{"id": 0, "revision": revision, "source": source, "deployedAt": at}},
		"conditions":     []any{kube.Content{"type": "SyncError", "message": "failed"}},
		"operationState": kube.Content{"phase": "Failed", "startedAt": at, "syncResult": kube.Content{"revision": revision, "resources": []any{resource}}},
	})
	return all
}

var intrusions = map[string]func(intruder) []kube.Content{
	"a ConfigMap named as Argo CD's": func(in intruder) []kube.Content {
		return in.stray("v1", "ConfigMap", pick(in, "argocd-cm", "argocd-cmd-params-cm"), configMapOf("", "resource.exclusions", "- kinds: ['*']"))
	},
	"a deep object": func(in intruder) []kube.Content {
		return in.stray("example.com/v1", "Widget", "deep", kube.Content{"spec": in.nested()})
	},
	"a time from the future": func(in intruder) []kube.Content {
		written := kube.Content{"manager": "restore", "time": fmt.Sprint(2090+in.IntN(7000), "-01-01T00:00:00Z")}
		return in.stray("v1", "ConfigMap", "restored", kube.Content{"metadata": kube.Content{"managedFields": []any{written}}})
	},
	"a spoiled object of a kind that judging reads": func(in intruder) []kube.Content {
		content := kube.Content{
			"metadata": kube.Content{"labels": kube.Content{"a": "b"}, "annotations": kube.Content{kube.ArgoCDPrefix + "tracking-id": "x:/:/", kube.LastAppliedAnnotation: "{}"}},
			"spec":     kube.Content{"scaleTargetRef": kube.Content{"kind": "Deployment", "name": "web"}, "syncWindows": []any{kube.Content{"kind": "deny"}}},
		}
		in.spoil(content)
		kind := pick(in, [2]string{"autoscaling/v2", "HorizontalPodAutoscaler"}, [2]string{"argoproj.io/v1alpha1", "AppProject"}, [2]string{"v1", "Secret"})
		return in.stray(kind[0], kind[1], "default", content)
	},
	"a spoiled spec": func(in intruder) []kube.Content {
		all := in.withStatus()
		in.spoil(kube.Map(all[0], "spec"))
		return all
	},
	"a spoiled status": func(in intruder) []kube.Content {
		all := in.withStatus()
		in.spoil(kube.Map(all[0], "status"))
		return all
	},
	"a spoiled live object": func(in intruder) []kube.Content {
		all := in.tenant(in.name, nil, edited{allowing(0, 100+in.IntN(400)), allowing(in.IntN(200), 300)})
		in.spoil(kube.Map(all[2], "spec"))
		in.spoil(kube.Map(kube.List(all[2], "metadata", "managedFields")[0]))
		return all
	},
	"hostile jq": func(in intruder) []kube.Content {
		expression := pick(in, greedy, "halt_error", "error(.)", "def f: [f]; f", strings.Repeat("(", 50_000)+"."+strings.Repeat(")", 50_000), "..", ")")
		return in.tenant(in.name, []string{expression}, editedData)
	},
	"a hostile source": func(in intruder) []kube.Content {
		all, folder := in.tenant(in.name, nil, editedData), "tenant-"+in.name+"/"
		chart := "{apiVersion: v2, name: a, version: 1.0.0}"
		in.repository.Commit("Break it", pick(in,
			testgit.Files{folder + "deep.json": toJSON(in.t, kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "metadata": kube.Content{"name": "d"}, "data": in.nested()})},
			testgit.Files{folder + "Chart.yaml": chart, folder + "templates/a.yaml": `{{ repeat 2000000000 "x" }}`},
			testgit.Files{folder + "a.jsonnet": "local f(n) = 1 + f(n); f(0)"},
			testgit.Files{folder + "a.yaml": "kind: [\x00"},
		))
		return all
	},
}

// outcome is what a report says of the recording's own Applications.
type outcome struct {
	Time         string
	Applications []result.Application
	Findings     []result.Finding
	Gaps         []result.Gap
}

func outcomeOf(res *result.Result, ids []result.ApplicationID) outcome {
	o := outcome{Time: res.Run.Time.String()}
	o.Applications = slices.DeleteFunc(slices.Clone(res.Applications), func(a result.Application) bool { return !slices.Contains(ids, a.ID) })
	o.Gaps = slices.DeleteFunc(slices.Clone(res.Gaps), func(gap result.Gap) bool { return !slices.Contains(ids, gap.Application) })
	for _, finding := range res.Findings {
		if finding.Check == "unstable-render" {
			finding = result.Finding{ID: finding.ID, Application: finding.Application} // Its values differ in each run.
		}
		if slices.Contains(ids, finding.Application) {
			o.Findings = append(o.Findings, finding)
		}
	}
	return o
}

func TestOneIntruderChangesNothingForTheOthers(t *testing.T) {
	const seed = 20260107
	e := newTenancy(t)
	before := run(t, e.with())
	var ids []result.ApplicationID
	for _, app := range before.Applications {
		ids = append(ids, app.ID)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range *hostileRounds {
		for i, kind := range slices.Sorted(maps.Keys(intrusions)) {
			added := intrusions[kind](intruder{e, random, fmt.Sprint(round, "-", i)})
			after, want := run(t, e.with(added...)), len(ids)
			if added[0]["kind"] == "Application" {
				want++
			}
			if difference := gocmp.Diff(outcomeOf(before, ids), outcomeOf(after, ids)); difference != "" || len(after.Applications) != want {
				t.Errorf("round %d, %s: %d of %d Applications after\n%.2000s\n%.3000s", round, kind, len(after.Applications), want, toJSON(t, added[0]), difference)
			}
			if written := toJSON(t, after.Applications); strings.Contains(written, "a fault in driftaudit") {
				t.Errorf("round %d, %s: a panic after\n%.2000s", round, kind, toJSON(t, added))
			}
		}
	}
}
