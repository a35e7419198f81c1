package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// refusedWithNoDifference finds objects that a sync cannot apply, although no field that we compare differs.
func refusedWithNoDifference(app *facts.Application) []Finding {
	var findings []Finding
	for _, r := range app.Resources {
		if r.Role != facts.Compared || r.Live == nil || !app.Rendered {
			continue
		}
		message, exported := refusal(r), len(serverMetadataIn(r)) > 0
		// A refusal of a difference is over once that is gone.
		stands := message != "" && !saysImmutable(message) && !saysExclusive(message)
		stuck := outOfSyncWithNoDifference(r) && (stands || exported)
		// Synced for now, and the next sync fails as the latest did.
		failsAgain := r.SyncStatus() == argocd.Synced && exported && saysStale(message)
		if stuck || failsAgain {
			findings = append(findings, describeRefusal(r))
		}
	}
	return findings
}

// serverMetadataIn lists what the manifest has of the metadata that only the server may set, where live has other values.
func serverMetadataIn(r *facts.Resource) []string {
	var fields []string
	for _, name := range []string{"resourceVersion", "uid", "managedFields"} {
		inGit := kube.Get(r.Target.Content, "metadata", name)
		if inGit != nil && !diff.IsZero(inGit) && !diff.Equal(inGit, kube.Get(r.Content, "metadata", name)) {
			fields = append(fields, "metadata."+name)
		}
	}
	return fields
}

func saysStale(message string) bool {
	return containsAny(message, "the object has been modified", "resourceVersion", "metadata.uid", "UID in ", "uid mismatch", "managedFields must be nil")
}

func saysMistyped(message string) bool {
	return containsAny(message, "unrecognized type", "cannot unmarshal", "cannot convert", "cannot restore", "expected ", "patch: Invalid value")
}

// mistypedField names the first value in Git that is not of its field's type, or gives "". The server's own message
// names no field when it refuses a patch.
func mistypedField(r *facts.Resource) string {
	kind := schema.GroupVersionKind{Group: r.Key.Group, Version: r.Target.Version, Kind: r.Key.Kind}
	return mistyped(diff.BuiltInSchema(kind), r.Target.Content, "")
}

func mistyped(known *diff.Schema, value any, at string) string {
	if known == nil || value == nil {
		return ""
	}
	if has, needs := typeOfValue(value), typeOfSchema(known); needs != "" && has != needs {
		return fmt.Sprintf("%s is %s in Git, and must be %s", at, has, needs)
	}
	entries := kube.Map(value)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if found := mistyped(known.Child(name), entries[name], strings.TrimPrefix(at+"."+name, ".")); found != "" {
			return found
		}
	}
	for i, item := range kube.List(value) {
		label := kube.String(item, "name")
		if label == "" {
			label = fmt.Sprint(i)
		}
		if found := mistyped(known.Element, item, at+"["+label+"]"); found != "" {
			return found
		}
	}
	return ""
}

func typeOfValue(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case kube.Content:
		return "a map"
	case []any:
		return "a list"
	}
	return "a number"
}

// typeOfSchema is "" for a type that takes several forms, such as a quantity.
func typeOfSchema(known *diff.Schema) string {
	switch {
	case known.Type == "string":
		return "a string"
	case known.Type == "bool":
		return "a boolean"
	case slices.Contains([]string{"int", "int32", "int64", "float64"}, known.Type):
		return "a number"
	case known.Type == "" && known.Element != nil:
		return "a list"
	case len(known.Fields) > 0 && !strings.Contains(known.Type, "JSONSchema"):
		return "a map"
	}
	return ""
}
