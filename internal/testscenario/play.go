package testscenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testargocd"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// Play plays a suite on a new Argo CD, and calls then when each Application has been compared with its final state.
// All that testargocd.Run says holds here.
func (s Suite) Play(t *testing.T, then func(t *testing.T, argo *testargocd.ArgoCD)) {
	t.Helper()
	options := testargocd.Options{Settings: s.Settings, Manifests: s.Cluster, ControllerManager: s.ControllerManager}
	testargocd.Run(t, options, func(t *testing.T, argo *testargocd.ArgoCD) {
		if err := argo.Cluster.CreateNamespaces(t.Context(), s.Names()...); err != nil {
			t.Fatal(err)
		}
		players := make([]*player, len(s.Scenarios))
		for i, scenario := range s.Scenarios {
			players[i] = &player{Scenario: scenario, t: t, argo: argo, objects: map[string]kube.Content{}}
		}
		for round := 1; playRound(argo, players, round); {
			round++
		}
		argo.Refresh(s.Names()...)
		then(t, argo)
	})
}

// Names lists the Applications.
func (s Suite) Names() []string {
	names := make([]string, len(s.Scenarios))
	for i, scenario := range s.Scenarios {
		names[i] = scenario.Name
	}
	return names
}

// playRound takes every scenario through its next sync, with one commit for all. It reports whether any had one.
func playRound(argo *testargocd.ArgoCD, players []*player, round int) bool {
	files, syncs := testgit.Files{}, map[Sync][]string{}
	for _, p := range players {
		if sync := p.advance(files); sync != nil {
			syncs[*sync] = append(syncs[*sync], p.Name)
		}
	}
	if len(files) > 0 {
		argo.Commit(fmt.Sprintf("Release %d", round), files)
	}
	for _, p := range players {
		if round == 1 {
			argo.CreateApplication(p.Name, string(p.encode(p.Application)))
		}
		for _, patch := range p.forApplication {
			argo.Edit(testargocd.ApplicationKey(p.Name), "kubectl-edit", string(p.encode(patch)))
		}
		p.forApplication = nil
	}
	for sync, names := range syncs {
		argo.SyncWith(kube.Content{"prune": sync.Prune}, names...)
	}
	return len(syncs) > 0
}

type player struct {
	Scenario
	t    *testing.T
	argo *testargocd.ArgoCD
	done int
	// objects holds, by "Kind/name", each as it was last committed or else applied.
	objects        map[string]kube.Content
	forApplication []kube.Content
}

func (p *player) must(err error) {
	if err != nil {
		p.t.Fatalf("%s, step %d: %v", p.Name, p.done, err)
	}
}

func (p *player) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	p.must(err)
	return encoded
}

// advance plays steps up to a sync, which it gives. What is to be committed goes into files.
func (p *player) advance(files testgit.Files) *Sync {
	for p.done < len(p.Steps) {
		step := p.Steps[p.done]
		p.done++
		switch {
		case step.Sync != nil:
			return step.Sync
		case step.Application != nil:
			p.forApplication = append(p.forApplication, step.Application)
		case step.Commit != "":
			p.each(step.Commit, func(name string, object kube.Content) { p.commit(files, name, object) })
		case step.InGit != "" && step.Delete:
			files[p.fileOf(step.InGit)] = testgit.Deleted
		case step.InGit != "":
			p.commit(files, step.InGit, p.patched(p.object(step.InGit), p.encode(step.Patch)))
		default:
			if err := p.writeToCluster(step); !step.MayFail {
				p.must(err)
			}
		}
	}
	return nil
}

func (p *player) each(manifests string, visit func(name string, object kube.Content)) {
	p.must(textfile.Objects("manifests", strings.NewReader(manifests), func(object kube.Content, _ int) error {
		visit(nameOf(object), object)
		return nil
	}))
}

func nameOf(object kube.Content) string {
	key, _ := kube.KeyOf(object)
	return key.Kind + "/" + key.Name
}

func (p *player) object(name string) kube.Content {
	if p.objects[name] == nil {
		p.must(fmt.Errorf("no earlier step has %s", name))
	}
	return p.objects[name]
}

func (p *player) fileOf(name string) string {
	key, _ := kube.KeyOf(p.object(name))
	return p.Name + "/" + strings.ToLower(key.Kind) + "-" + key.Name + ".yaml"
}

func (p *player) commit(files testgit.Files, name string, object kube.Content) {
	text, err := yaml.Marshal(object)
	p.must(err)
	p.objects[name] = object
	files[p.fileOf(name)] = string(text)
}

func (p *player) patched(object kube.Content, patch []byte) kube.Content {
	key, version := kube.KeyOf(object)
	encoded := p.encode(object)
	typed, err := scheme.Scheme.New(key.GroupKind().WithVersion(version))
	switch {
	case patch[0] == '[':
		var operations jsonpatch.Patch
		operations, err = jsonpatch.DecodePatch(patch)
		p.must(err)
		encoded, err = operations.Apply(encoded)
	case err == nil:
		encoded, err = strategicpatch.StrategicMergePatch(encoded, patch, typed)
	default:
		encoded, err = jsonpatch.MergePatch(encoded, patch)
	}
	p.must(err)
	result, err := kube.Decode(encoded)
	p.must(err)
	return result
}

func (p *player) writeToCluster(step Step) error {
	ctx, cluster := p.t.Context(), p.argo.Cluster
	if step.Apply != "" {
		p.each(step.Apply, func(name string, object kube.Content) {
			if p.objects[name] == nil {
				p.objects[name] = object
			}
		})
		manager := cmp.Or(step.Manager, "kubectl-client-side-apply")
		return cluster.Apply(ctx, step.Apply, testcluster.ApplyOptions{Manager: manager, ServerSide: step.ServerSide, Namespace: p.Name})
	}
	key, _ := kube.KeyOf(p.object(step.InCluster))
	key.Namespace = cmp.Or(key.Namespace, p.Name)
	if step.Delete {
		return cluster.Delete(ctx, key)
	}
	return cluster.Patch(ctx, key, cmp.Or(step.Manager, "kubectl-edit"), string(p.encode(step.Patch)), strings.Fields(step.Subresource)...)
}
