package argocd

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftaudit/driftaudit/internal/kube"
)

type knownTypeField struct {
	Field string `json:"field"`
	Type  string `json:"type"`
}

// knownTypes holds what knownTypeFields may name: every type of core/v1, and two more.
var knownTypes = sync.OnceValue(func() map[string]reflect.Type {
	names := map[string]reflect.Type{
		"core/Quantity": reflect.TypeFor[resource.Quantity](), "meta/v1/Duration": reflect.TypeFor[metav1.Duration](),
	}
	core := reflect.TypeFor[corev1.Pod]().PkgPath()
	var add func(reflect.Type)
	add = func(goType reflect.Type) {
		name := "core/v1/" + goType.Name()
		if goType.PkgPath() == core {
			if names[name] != nil {
				return
			}
			names[name] = goType
		}
		switch kind := goType.Kind(); {
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			add(goType.Elem())
		case kind == reflect.Struct && goType.PkgPath() == core:
			for field := range goType.Fields() {
				add(field.Type)
			}
		}
	}
	scheme := runtime.NewScheme()
	_ = corev1.AddToScheme(scheme) // It only registers types.
	for _, goType := range scheme.AllKnownTypes() {
		add(goType)
	}
	return names
})

func (s *Settings) setKnownTypes(settingKey, key string, fields []knownTypeField) {
	if len(fields) > 0 {
		s.knownTypeFields[key] = nil
	}
	for _, known := range fields {
		if knownTypes()[known.Type] == nil {
			s.Disregarded = append(s.Disregarded, Fault{settingKey, fmt.Sprintf(
				"knownTypeFields gives %s of %s the type %q, which is none of core/v1/TYPE, core/Quantity and meta/v1/Duration", known.Field, key, known.Type)})
			continue
		}
		s.knownTypeFields[key] = append(s.knownTypeFields[key], known)
	}
}

// hugeExponent finds a quantity that would take minutes to parse.
var hugeExponent = regexp.MustCompile(`"\s*[-+]?[\d.]+[eE][-+]?\d{4,}\s*"`)

// throughType passes the values at a path, through any lists, to a Go type and back. One that does not fit stays as it is.
func throughType(node any, path []string, goType reflect.Type) any {
	if items, isList := node.([]any); isList {
		items = slices.Clone(items)
		for i := range items {
			items[i] = throughType(items[i], path, goType)
		}
		return items
	}
	if len(path) > 0 {
		if child := kube.Get(node, path[0]); child != nil {
			return with(kube.Map(node), throughType(child, path[1:], goType), path[0])
		}
		return node
	}
	typed := reflect.New(goType).Interface()
	encoded, err := json.Marshal(node)
	if err != nil || hugeExponent.Match(encoded) || json.Unmarshal(encoded, typed) != nil {
		return node
	}
	if encoded, err = json.Marshal(kube.Content{"value": typed}); err != nil {
		return node
	}
	wrapped, err := kube.Decode(encoded)
	if err != nil {
		return node
	}
	return wrapped["value"]
}
