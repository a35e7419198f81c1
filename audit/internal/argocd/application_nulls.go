package argocd

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// restoreNulls gives the sources in the status the nulls of the spec's valuesObject. Argo CD renders with them, but
// writes its status by a merge patch, in which a null deletes its key.
func (a *Application) restoreNulls() {
	recorded := []*SourceFields{&a.Status.Sync.ComparedTo, &a.Status.Operation.Result.SourceFields}
	for i := range a.Status.History {
		recorded = append(recorded, &a.Status.History[i].SourceFields)
	}
	for index, source := range a.Spec.AllSources() {
		if source.Helm == nil || !bytes.Contains(source.Helm.ValuesObject, []byte("null")) {
			continue
		}
		for _, fields := range recorded {
			if copies := fields.AllSources(); index < len(copies) && copies[index].Helm != nil && copies[index].RepoURL == source.RepoURL {
				copies[index].Helm.ValuesObject = withNulls(copies[index].Helm.ValuesObject, source.Helm.ValuesObject)
			}
		}
	}
}

func withNulls(recorded, written json.RawMessage) json.RawMessage {
	values, err := kube.Decode(recorded)
	model, modelErr := kube.Decode(written)
	if err != nil || modelErr != nil {
		return recorded
	}
	copyNulls(values, model)
	if reflect.DeepEqual(values, model) {
		return written
	}
	restored, err := json.Marshal(values)
	if err != nil {
		return recorded
	}
	return restored
}

func copyNulls(into, from any) {
	if entries := kube.Map(into); entries != nil {
		for name, value := range kube.Map(from) {
			if present, exists := entries[name]; exists {
				copyNulls(present, value)
			} else if value == nil {
				entries[name] = nil
			}
		}
	}
	if items, models := kube.List(into), kube.List(from); len(items) == len(models) {
		for i := range items {
			copyNulls(items[i], models[i])
		}
	}
}
