package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// RenderChange is one difference between two renders. The later one stands on Git's side.
type RenderChange struct {
	Key kube.Key
	diff.Difference
}

// RenderChanges compares two renders of an entry, less what differs between two renders by today's release.
func RenderChanges(settings *argocd.Settings, entry *facts.Entry, clusterScoped func(kube.Key) bool, earlier, later *facts.Render) []RenderChange {
	between := func(earlier, later *facts.Render) []RenderChange {
		return compareTargets(settings.Targets(entry.Application, earlier.Manifests, clusterScoped), settings.Targets(entry.Application, later.Manifests, clusterScoped))
	}
	changes := between(earlier, later)
	if entry.Render == nil || entry.SecondRender == nil {
		return changes
	}
	unstable, renamed := map[place]bool{}, map[schema.GroupKind]bool{}
	for _, change := range between(entry.Render, entry.SecondRender) {
		unstable[place{key: change.Key, path: change.Path.String()}] = true
		renamed[change.Key.GroupKind()] = renamed[change.Key.GroupKind()] || change.IsWhole()
	}
	return slices.DeleteFunc(changes, func(change RenderChange) bool {
		return unstable[place{key: change.Key, path: change.Path.String()}] || (change.IsWhole() && renamed[change.Key.GroupKind()])
	})
}

func compareTargets(earlier, later []*argocd.Target) []RenderChange {
	left := map[kube.Key]kube.Content{}
	for _, target := range earlier {
		left[target.Key] = target.Content
	}
	var changes []RenderChange
	for _, target := range later {
		found := []diff.Difference{diff.Whole(target.Content, nil)}
		if content := left[target.Key]; content != nil {
			found = diff.Compare(target.Content, content, diff.BuiltInSchema(target.Key.GroupKind().WithVersion(target.Version)))
		}
		for _, d := range found {
			// A repeated key is a fault of one render, which the other may share.
			if d.Kind != diff.Repeated {
				changes = append(changes, RenderChange{target.Key, d})
			}
		}
		delete(left, target.Key)
	}
	for _, target := range earlier {
		if left[target.Key] != nil {
			changes = append(changes, RenderChange{target.Key, diff.Whole(nil, target.Content)})
		}
	}
	return changes
}

func (f *forecast) addRenderChanges(entry *facts.Entry, clusterScoped func(kube.Key) bool) {
	f.rendersOtherwise = map[kube.Key]bool{}
	if entry.Render == nil || entry.Upgraded == nil || entry.Upgraded.Render == nil {
		return
	}
	for _, change := range RenderChanges(f.today.Settings, entry, clusterScoped, entry.Render, entry.Upgraded.Render) {
		why := f.renderCause
		switch {
		case change.IsWhole() && change.Kind == diff.OnlyGit:
			why = "It will be rendered, and is not today. " + why
		case change.IsWhole():
			why = "It will no longer be rendered. " + why
		}
		f.rendersOtherwise[change.Key] = true
		f.addAt(result.EffectRendered, change.Key, change.Difference, why)
	}
}

// renderCause names what is new in each of the releases at which the render changes.
func renderCause(from, to argocd.Version, changesIn []string) string {
	var causes []string
	for _, step := range argoversion.RenderingSteps(from, to) {
		if slices.Contains(changesIn, step.String()) {
			causes = append(causes, fmt.Sprintf("The render changes with Argo CD %s, where this is new:", step))
			for _, behaviour := range argoversion.Between(from, step) {
				if behaviour.Area == argoversion.Rendering {
					causes = append(causes, plain(behaviour.ChangeTo(step)))
				}
			}
			causes = append(causes, toolChanges(from, step)...)
		}
		from = step
	}
	if len(causes) == 0 {
		return "The two releases render it differently."
	}
	return strings.Join(causes, " ")
}

func toolChanges(from, to argocd.Version) []string {
	var changes []string
	old, next := from.Tools(), to.Tools()
	if old.Helm != next.Helm {
		changes = append(changes, fmt.Sprintf("Helm %s replaces %s.", next.Helm, old.Helm))
	}
	if old.Kustomize != next.Kustomize {
		changes = append(changes, fmt.Sprintf("Kustomize %s replaces %s.", next.Kustomize, old.Kustomize))
	}
	return changes
}
