package diff

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// apiService stands in for kube-aggregator's type, which is not worth its module.
type apiService struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            struct {
		Service               *apiextensionsv1.ServiceReference `json:"service"`
		Group                 string                            `json:"group,omitempty"`
		Version               string                            `json:"version,omitempty"`
		InsecureSkipTLSVerify bool                              `json:"insecureSkipTLSVerify,omitempty"`
		CABundle              []byte                            `json:"caBundle,omitempty"`
		GroupPriorityMinimum  int32                             `json:"groupPriorityMinimum"`
		VersionPriority       int32                             `json:"versionPriority"`
	} `json:"spec"`
	Status json.RawMessage `json:"status"`
}

var typesOutsideClientGo = map[schema.GroupVersionKind]reflect.Type{
	{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}: reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](),
	{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}:             reflect.TypeFor[apiService](),
}

// InClientGo reports whether Argo CD has a Go type for the kind, and so normalises and defaults it.
func InClientGo(kind schema.GroupVersionKind) bool {
	// Helm adds this group to client-go's scheme in our binary, and not in Argo CD's.
	return kind.Group != apiextensionsv1.GroupName && scheme.Scheme.Recognizes(kind)
}

// builtIns joins two sources: Go types say what the server drops, and mergeRules say how lists are keyed.
type builtIns struct {
	sync.Mutex
	structs map[reflect.Type]*Schema
}

var builtInTypes = builtIns{structs: map[reflect.Type]*Schema{}}

// BuiltInSchema describes a kind that Kubernetes itself serves, or gives nil.
func BuiltInSchema(kind schema.GroupVersionKind) *Schema {
	goType, known := scheme.Scheme.AllKnownTypes()[kind]
	if !known {
		if goType, known = typesOutsideClientGo[kind]; !known {
			return nil
		}
	}
	builtInTypes.Lock()
	defer builtInTypes.Unlock()
	return builtInTypes.ofStruct(goType)
}

func (b *builtIns) ofStruct(goType reflect.Type) *Schema {
	if described := b.structs[goType]; described != nil {
		return described
	}
	node := &Schema{Type: typeName(goType), Fields: map[string]*Schema{}, Closed: true}
	b.structs[goType], node.forApply = node, sync.OnceValue(node.convertForApply)
	named := openAPIName(goType)
	mergeRules()[named].applyTo(node)
	b.addFields(node, goType, named)
	return node
}

func (b *builtIns) addFields(node *Schema, goType reflect.Type, named string) {
	for field := range goType.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			b.addFields(node, field.Type, named)
			continue
		}
		child := *b.of(field.Type)
		kind := field.Type.Kind()
		child.ZeroDropped = kind != reflect.Pointer && child.Type != quantityType &&
			(strings.Contains(options, "omit") || kind == reflect.String)
		child.EmptyMatters = kind == reflect.Pointer && (child.Type == "meta.LabelSelector" || child.Type == "core.EmptyDirVolumeSource")
		child.Merged = strings.Contains(field.Tag.Get("patchStrategy"), "merge")
		if kind == reflect.Map {
			child.Type = node.Type + "." + name
		}
		mergeRules()[named+"."+name].applyTo(&child)
		node.Fields[name] = &child
	}
}

func (b *builtIns) of(goType reflect.Type) *Schema {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch {
	case strings.HasPrefix(goType.Name(), "JSONSchemaPropsOr"):
		return b.ofStruct(reflect.TypeFor[apiextensionsv1.JSONSchemaProps]())
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &Schema{Type: typeName(goType)}
	case goType.Kind() == reflect.Struct:
		return b.ofStruct(goType)
	case goType.Kind() == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return &Schema{Type: bytesType}
	case goType.Kind() == reflect.Slice:
		return &Schema{Element: b.of(goType.Elem()), Atomic: true}
	case goType.Kind() == reflect.Map:
		return &Schema{Element: b.of(goType.Elem())}
	}
	return &Schema{Type: goType.Kind().String()}
}

// typeName leaves the API version out, as defaults are the same in each.
func typeName(goType reflect.Type) string {
	folder := goType.PkgPath()
	if strings.HasPrefix(path.Base(folder), "v") {
		folder = path.Dir(folder)
	}
	return path.Base(folder) + "." + goType.Name()
}
