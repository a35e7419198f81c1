package testscenario

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
)

var (
	//go:embed random_kinds.yaml
	kindsFile []byte
	//go:embed random_fields.yaml
	fieldsFile []byte
	//go:embed random_crds.yaml
	definitions string
)

// kind is an entry of random_kinds.yaml.
type kind struct {
	Base      kube.Content     `json:"base"`
	PodAt     string           `json:"podAt"`
	Fields    map[string][]any `json:"fields"`
	Required  []string         `json:"required"`
	Immutable []string         `json:"immutable"`
}

// sure is for what can fail only if the embedded files are wrong.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadKinds() []kind {
	var kinds []kind
	var shared map[string]map[string][]any
	sure(0, yaml.UnmarshalStrict(kindsFile, &kinds))
	sure(0, yaml.UnmarshalStrict(fieldsFile, &shared))
	for i := range kinds {
		k := &kinds[i]
		maps.Copy(k.Fields, shared["metadata"])
		if k.PodAt != "" {
			for pointer, values := range shared["pod"] {
				k.Fields[k.PodAt+pointer] = values
			}
			k.Required = append(k.Required, k.PodAt+"/spec/containers/0/image")
		}
	}
	return kinds
}

func (k kind) pointers() []string { return slices.Sorted(maps.Keys(k.Fields)) }

func encode(value any) string { return string(sure(json.Marshal(value))) }

func tokensOf(pointer string) []string {
	tokens := strings.Split(pointer, "/")[1:]
	for i := range tokens {
		tokens[i] = strings.ReplaceAll(tokens[i], "~1", "/")
	}
	return tokens
}

// setting is a JSON patch that gives a field a value or, for nil, takes it out whether it is there or not.
func setting(pointer string, value any) []kube.Content {
	patch := []kube.Content{{"op": "add", "path": pointer, "value": value}}
	if value == nil {
		patch = append(patch, kube.Content{"op": "remove", "path": pointer})
	}
	return patch
}

// with gives a copy of the object with one field set or taken out.
func with(object kube.Content, pointer string, value any) kube.Content {
	options := jsonpatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd = true
	patch := sure(jsonpatch.DecodePatch([]byte(encode(setting(pointer, value)))))
	return sure(kube.Decode(sure(patch.ApplyWithOptions([]byte(encode(object)), options))))
}
