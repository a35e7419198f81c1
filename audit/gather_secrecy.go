package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/secrecy"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
)

var errOtherMaskKey = errors.New("a plugin renders it, and the snapshot has its values masked with another key; give that key with --mask-key")

var definitionKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// hidesValuesOf reports whether a plugin may have put a secret anywhere in an Application. One that was masked for the
// snapshot has to be masked in Git too, whatever the options say now.
func (g *gatherer) hidesValuesOf(entry *facts.Entry) bool {
	notShown := func(plugin string) bool { return !slices.Contains(g.ShowPluginValues, plugin) }
	return slices.ContainsFunc(entry.Plugins(), notShown) || slices.Contains(g.inputs.snapshot.ControlPlane.ValuesMasked, entry.ID())
}

// mayRunKustomizePlugin is true where Argo CD's render of a kustomization could hold what KSOPS or the like decrypted.
func (g *gatherer) mayRunKustomizePlugin(entry *facts.Entry) bool {
	kustomizedByArgoCD := g.api != nil && slices.Contains(entry.Status.Types(), "Kustomize")
	pluginsEnabled := strings.Contains(strings.ReplaceAll(g.settings.Data["kustomize.buildOptions"], "_", "-"), "--enable-alpha-plugins")
	return kustomizedByArgoCD && pluginsEnabled && !slices.Contains(g.ShowPluginValues, "")
}

// prepareSecrecy notes whose values are to be masked, other shards' too, as their objects are listed along with ours.
// It reads their clusters' CRDs first, because the defaults in those stay unmasked.
func (g *gatherer) prepareSecrecy(ctx context.Context, entries []*facts.Entry) {
	plans := map[int]snapshot.Plan{}
	for _, entry := range entries {
		hidden := g.hidesValuesOf(entry)
		if hidden {
			g.secrecy.Add(entry.Application, g.clusterOf(entry))
		}
		audited := entry.Excluded == "" && !entry.OtherShard && entry.Failed == ""
		if audited && (hidden || g.mayRunKustomizePlugin(entry)) {
			plans[entry.Cluster] = snapshot.Plan{Full: map[schema.GroupKind][]string{definitionKind: nil}}
		}
	}
	g.list(ctx, "", plans)
}

func (g *gatherer) clusterOf(entry *facts.Entry) *snapshot.Cluster {
	return g.inputs.snapshot.Clusters[entry.Cluster]
}

// maskLiveValues comes after the last listing, and before anything is judged or stored.
func (g *gatherer) maskLiveValues() {
	g.inputs.snapshot.ControlPlane.ValuesMasked = g.secrecy.MaskClusters()
}

// maskedWithOtherKey reports whether a render of an Application could not be compared with the snapshot.
func (g *gatherer) maskedWithOtherKey(entry *facts.Entry) bool {
	plane := g.inputs.snapshot.ControlPlane
	return plane.MaskKeyID != g.masker.KeyID() && slices.Contains(plane.ValuesMasked, entry.ID())
}

func (g *gatherer) newSecrecy() *secrecy.Keeper {
	rules := slices.Clone(g.settings.Rules)
	g.byInstance = map[string]*facts.Entry{}
	for _, entry := range g.entries {
		g.byInstance[g.settings.InstanceName(entry.Application)] = entry
		if g.hidesValuesOf(entry) || g.mayRunKustomizePlugin(entry) {
			rules = append(rules, entry.Rules()...)
		}
	}
	return secrecy.New(g.masker, g.settings, rules)
}
