package facts

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// secondRender is one object in a second render of the same revisions.
type secondRender struct {
	fetched bool
	object  kube.Content
	// kindIsRenamed says that some object of its kind has another name in each render.
	kindIsRenamed bool
}

// Unstable says whether a second render of the same revision gives another value here.
func (d *Difference) Unstable() Answer {
	switch r := d.Resource; {
	case !r.canRenderOtherwise():
		return No
	case !r.second.fetched:
		return Unknown
	case r.Target == nil:
		return answer(r.Verdict.InGit() && r.second.kindIsRenamed)
	default:
		return answer(r.second.object == nil || !d.GitAgreesWith(r.second.object))
	}
}

func (r *Resource) canRenderOtherwise() bool {
	neverRendered := r.Role == Abandoned || r.Role == Untracked || r.Role == ManagedNamespace
	return r.App.renderCanVary && !neverRendered
}

type preparedSecondRender struct {
	objects      map[kube.Key]kube.Content
	renamedKinds map[schema.GroupKind]bool
}

func (e *examiner) prepareSecondRender(first []*argocd.Target) preparedSecondRender {
	if e.entry.SecondRender == nil {
		return preparedSecondRender{}
	}
	prepared := preparedSecondRender{contentsByKey(e.targetsOf(e.entry.SecondRender.Manifests)), map[schema.GroupKind]bool{}}
	for _, target := range first {
		if prepared.objects[target.Key] == nil {
			prepared.renamedKinds[target.Key.GroupKind()] = true
		}
	}
	return prepared
}

func (p preparedSecondRender) of(key kube.Key) secondRender {
	return secondRender{fetched: p.objects != nil, object: p.objects[key], kindIsRenamed: p.renamedKinds[key.GroupKind()]}
}

func contentsByKey(targets []*argocd.Target) map[kube.Key]kube.Content {
	contents := make(map[kube.Key]kube.Content, len(targets))
	for _, target := range targets {
		contents[target.Key] = target.Content
	}
	return contents
}
