package argocd

import (
	"fmt"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

type knownTypeField struct {
	Field string `json:"field"`
	Type  string `json:"type"`
}

// knownTypes holds what knownTypeFields may name: every type of core/v1, and two more.
var knownTypes = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"core/Quantity": true, "meta/v1/Duration": true}
	core := reflect.TypeFor[corev1.Pod]().PkgPath()
	var add func(reflect.Type)
	add = func(goType reflect.Type) {
		name := "core/v1/" + goType.Name()
		if goType.PkgPath() == core {
			if names[name] {
				return
			}
			names[name] = true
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
		if !knownTypes()[known.Type] {
			s.Disregarded = append(s.Disregarded, Fault{settingKey, fmt.Sprintf(
				"knownTypeFields gives %s of %s the type %q, which is none of core/v1/TYPE, core/Quantity and meta/v1/Duration", known.Field, key, known.Type)})
			continue
		}
		s.knownTypeFields[key] = append(s.knownTypeFields[key], known.Field)
	}
}
