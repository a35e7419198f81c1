package fix

import (
	"fmt"

	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Site is what an edit knows of its surroundings. The zero value knows nothing.
type Site struct {
	// Application is the finding's, as the cluster has it.
	Application kube.Content
	// Owner defines the Application, or is nil.
	Owner *result.Owner
	// Template is that of an owning ApplicationSet, where it could be read.
	Template kube.Content
	// Objects is nil where no object is known.
	Objects Objects
}

// Objects answers for the objects of one Application.
type Objects interface {
	// Git and Live are nil where that side lacks the object.
	Git(kube.Key) kube.Content
	Live(kube.Key) kube.Content
	// Destination says where in Git a change to a manifest goes.
	Destination(Change) Destination
}

type loneObject struct{ live *kube.Object }

func (loneObject) Git(kube.Key) kube.Content { return nil }

func (l loneObject) Live(kube.Key) kube.Content { return l.live.Content() }

func (loneObject) Destination(Change) Destination { return Destination{} }

// Destination is where in Git a change to a manifest goes. Its Place is nil where that is unknown.
type Destination struct {
	Place *result.Place
	// Name and Namespace are the object's as its file has them, before Kustomize changes them.
	Name, Namespace string
	// Values is the same change in terms of a values file, which holds Before.
	Values []yamledit.Op
	Before kube.Content
}

func (s Site) git(key kube.Key) kube.Content {
	if s.Objects == nil {
		return nil
	}
	return s.Objects.Git(key)
}

func (s Site) live(key kube.Key) kube.Content {
	if own, _ := kube.KeyOf(s.Application); own == key {
		return s.Application
	}
	if s.Objects == nil {
		return nil
	}
	return s.Objects.Live(key)
}

func (s Site) isGenerated() bool { return s.Owner != nil && s.Owner.Kind == result.ApplicationSet }

// definition is the Application as it is written, as far as that is known.
func (s Site) definition() kube.Content {
	if s.Template != nil {
		return s.Template
	}
	return s.Application
}

// TemplatePath is where an ApplicationSet has what it makes of each Application.
var TemplatePath = yamledit.Fields("spec", "template")

func (s Site) ownerWarning() string {
	if s.Owner == nil {
		return ""
	}
	where := "there"
	if s.Owner.Place != nil {
		where = "in " + s.Owner.Place.File
	}
	if s.isGenerated() {
		return fmt.Sprintf("The ApplicationSet %s/%s makes this Application, and undoes an edit to it: change its template, %s.", s.Owner.Namespace, s.Owner.Name, where)
	}
	return fmt.Sprintf("The Application %s has this one in Git, so an edit in the cluster would be drift: make it %s.", s.Owner.ManagedBy, where)
}
