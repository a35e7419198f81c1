package textfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func decodeStruct(node *yaml.Node, target reflect.Value, path string) error {
	if node.Kind != yaml.MappingNode {
		return mismatch(node, path, "a mapping")
	}
	fields := fieldsOf(target)
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		field, known := fields[key.Value]
		if !known {
			return errorAt(key.Line, "unknown key %q: %s", below(path, key.Value), suggest(key.Value, slices.Sorted(maps.Keys(fields))))
		}
		if err := decode(node.Content[i+1], field, below(path, key.Value)); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf gives a struct's fields by their JSON names, with those of the structs that it embeds.
func fieldsOf(target reflect.Value) map[string]reflect.Value {
	fields, own := map[string]reflect.Value{}, map[string]reflect.Value{}
	for i := range target.NumField() {
		field := target.Type().Field(i)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(target.Field(i)))
		case name != "-" && field.IsExported():
			own[cmp.Or(name, field.Name)] = target.Field(i)
		}
	}
	maps.Copy(fields, own)
	return fields
}

func suggest(given string, known []string) string {
	plain := strings.NewReplacer("-", "", "_", "", " ", "")
	nearest, least := "", min(len(given)/3, 3)+1
	for _, name := range known {
		if d := distance(strings.ToLower(plain.Replace(given)), strings.ToLower(plain.Replace(name))); d < least {
			nearest, least = name, d
		}
	}
	if nearest == "" {
		return "the keys here are " + strings.Join(known, ", ")
	}
	return `did you mean "` + nearest + `"?`
}

// distance counts the letters to add, drop, change or swap to turn a into b.
func distance(a, b string) int {
	var older []int
	previous := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current := make([]int, len(b)+1)
		current[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current[j+1] = min(change, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous = previous, current
	}
	return previous[len(b)]
}
