package diff

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// mergeRule is what server-side apply knows of a built-in type or field that its Go type does not tell.
type mergeRule struct {
	// Atomic is absent for the usual: a list is replaced whole, a map is merged, and a field is as its type.
	Atomic  *bool    `json:"atomic,omitempty"`
	Keys    []string `json:"keys,omitempty"`
	Set     bool     `json:"set,omitempty"`
	Default string   `json:"default,omitempty"`
}

// mergeRulesJSON is generated from client-go's apply schema, which takes a tenth of a second to load.
//
//go:embed schema_merge.json
var mergeRulesJSON []byte

// mergeRules are by OpenAPI's name of a type, or by that and a field's.
var mergeRules = sync.OnceValue(func() (rules map[string]mergeRule) {
	if err := json.Unmarshal(mergeRulesJSON, &rules); err != nil {
		panic("schema_merge.json does not load: " + err.Error())
	}
	return rules
})

func openAPIName(goType reflect.Type) string {
	return strings.ReplaceAll(strings.Replace(goType.PkgPath(), "k8s.io/", "io.k8s.", 1), "/", ".") + "." + goType.Name()
}

func (r mergeRule) applyTo(node *Schema) {
	if r.Atomic != nil {
		node.Atomic = *r.Atomic
	}
	if r.Default != "" {
		node.Default = r.Default
	}
	node.Keys, node.Set = r.Keys, r.Set
}
