package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// groundwork is the costly part of an Application's evidence. Examining it again, or a supposed form of it, takes over
// what cannot have changed.
type groundwork struct {
	targets   []*argocd.Target
	history   preparedHistory
	second    preparedSecondRender
	resources map[kube.Key]*Resource
}

// ExamineAgain is Examine for an entry that has gained history or a second render since its earlier evidence was built.
// That evidence may be nil.
func (in *Installation) ExamineAgain(entry *Entry, earlier *Application) *Application {
	if earlier == nil {
		return in.Examine(entry)
	}
	return in.examine(entry, earlier.groundwork)
}

// resourceOf gives the earlier evidence on a live object, or nil.
func (g groundwork) resourceOf(key kube.Key, live *kube.Object) *Resource {
	if r := g.resources[key]; r != nil && r.Live == live {
		return r
	}
	return nil
}
