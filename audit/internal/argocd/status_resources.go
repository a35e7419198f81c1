package argocd

import (
	"encoding/json"
	"iter"
	"strconv"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// ResourceStatus is Argo CD's verdict on one resource.
type ResourceStatus struct {
	kube.Key
	Version         string `json:"version"`
	Status          string `json:"status"`
	Hook            bool   `json:"hook"`
	RequiresPruning bool   `json:"requiresPruning"`
	Health          Health `json:"health"`
}

// InGit reports whether Argo CD rendered the resource and compares it.
func (r ResourceStatus) InGit() bool { return !r.RequiresPruning && !r.Hook && r.Status != "" }

// Resources is status.resources. Equal lists are equal values.
type Resources struct {
	packed kube.Texts
	// fault says why some of it could not be read.
	fault string
}

// UnmarshalJSON keeps what could be read. It gives no error, which would end the reading of the whole status.
func (r *Resources) UnmarshalJSON(encoded []byte) error {
	var listed []ResourceStatus
	if err := json.Unmarshal(encoded, &listed); err != nil {
		r.fault = "status.resources: " + err.Error()
	}
	packed := make([]byte, 0, len(encoded))
	for _, s := range listed {
		packed = kube.AppendTexts(packed, s.Group, s.Kind, s.Namespace, s.Name, s.Version, s.Status, s.Health.Status,
			strconv.FormatBool(s.Hook), strconv.FormatBool(s.RequiresPruning))
	}
	r.packed = kube.Texts(packed)
	return nil
}

// Empty reports whether Argo CD lists none.
func (r Resources) Empty() bool { return r.packed == "" }

// All yields them in Argo CD's order.
func (r Resources) All() iter.Seq[ResourceStatus] {
	return func(yield func(ResourceStatus) bool) {
		for rest := r.packed; rest != ""; {
			if !yield(ResourceStatus{
				Key: rest.NextKey(), Version: rest.Next(), Status: rest.Next(), Health: Health{rest.Next()},
				Hook: rest.Next() == "true", RequiresPruning: rest.Next() == "true",
			}) {
				return
			}
		}
	}
}
