package facts

import (
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Files are those that the render of one source read from one Git repository, in the order of reading.
type Files struct {
	Source         int      `json:"source,omitempty"`
	RepoURL        string   `json:"repoURL"`
	TargetRevision string   `json:"targetRevision,omitempty"`
	Revision       string   `json:"revision"`
	Paths          []string `json:"paths"`
}

// Places says where in Git the objects of an Application's findings are written.
type Places struct {
	Objects []ObjectPlaces `json:"objects,omitempty"`
	// Definition is the Application's own manifest, or that of its ApplicationSet, in another Application's Git.
	Definition *ObjectPlaces `json:"definition,omitempty"`
	// Template is the ApplicationSet's.
	Template *kube.Object `json:"template,omitempty"`
}

// ObjectPlaces says where one object and some of its fields are written.
type ObjectPlaces struct {
	Key   kube.Key     `json:"key"`
	Place result.Place `json:"place"`
	// Name and Namespace are those in its file, which Kustomize may change.
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Overlay is the Application's own kustomization.
	Overlay *result.Place `json:"overlay,omitempty"`
	// Fields are by their path in the manifest.
	Fields map[string]FieldPlace `json:"fields,omitempty"`
}

// FieldPlace says where one node of a manifest is written.
type FieldPlace struct {
	result.Place
	// Values is the key in the values file, where that holds the node just as it is rendered.
	Values yamledit.Path `json:"values,omitempty"`
}

// Of gives an object's places, or nil.
func (p *Places) Of(key kube.Key) *ObjectPlaces {
	if p == nil {
		return nil
	}
	for i := range p.Objects {
		if p.Objects[i].Key == key {
			return &p.Objects[i]
		}
	}
	return nil
}

// Nearest gives the place of a node or of the nearest above it that has one, and that node's depth.
func (o *ObjectPlaces) Nearest(path yamledit.Path) (FieldPlace, int) {
	for depth := len(path); depth > 0; depth-- {
		if place, known := o.Fields[path[:depth].String()]; known {
			return place, depth
		}
	}
	return FieldPlace{Place: o.Place}, 0
}
