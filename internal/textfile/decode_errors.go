package textfile

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hbollon/go-edlib"
	"go.yaml.in/yaml/v3"
)

// explain words the decoder's refusal with the line and the key that the user wrote.
func explain(refusal *json.SemanticError, root *yaml.Node) error {
	node, line, path := locate(root, refusal.JSONPointer)
	subject := cmp.Or(path, "the file")
	wanted := formOf(refusal.GoType)
	isNoText := wanted == "text" && node.Kind != yaml.ScalarNode
	isWrongForm := refusal.Err == nil || errors.Is(refusal.Err, errWrongForm) || isNoText
	switch {
	case errors.Is(refusal.Err, json.ErrUnknownName):
		return errorAt(line, "unknown key %q: %s", path, suggest(refusal.JSONPointer.LastToken(), keysOf(refusal.GoType)))
	case !isWrongForm:
		return errorAt(line, "%s: %w", subject, refusal.Err)
	case path == "" && node.Kind == yaml.ScalarNode:
		// The wrong file may be a key or a password, so it is not quoted.
		return errorAt(line, "the file must be %s, not plain text", wanted)
	}
	return errorAt(line, "%s must be %s, not %s", subject, wanted, describe(node))
}

// locate follows a pointer. The line is that of the last key or item on the way.
func locate(node *yaml.Node, pointer jsontext.Pointer) (found *yaml.Node, line int, path string) {
	line = node.Line
	for token := range pointer.Tokens() {
		if index, err := strconv.Atoi(token); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			node = node.Content[index]
			line, path = node.Line, path+"["+token+"]"
			continue
		}
		for entry := range slices.Chunk(node.Content, 2) {
			if entry[0].Value == token {
				node, line, path = entry[1], entry[0].Line, path+"."+token
			}
		}
	}
	return node, line, strings.TrimPrefix(path, ".")
}

func formOf(goType reflect.Type) string {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch kind := goType.Kind(); {
	case goType == reflect.TypeFor[time.Duration]():
		return "a duration such as 90s or 1h30m"
	case kind == reflect.String, reflect.PointerTo(goType).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "text"
	case kind == reflect.Struct, kind == reflect.Map:
		return "a mapping"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		return fmt.Sprintf("%.60q", node.Value)
	}
}

func keysOf(structType reflect.Type) []string {
	var keys []string
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	return keys
}

func suggest(given string, known []string) string {
	plain := func(key string) string {
		return strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(fmt.Sprintf("%.100s", key)))
	}
	nearest, least := "", min(len(given)/3, 3)+1
	for _, name := range known {
		if edits := edlib.OSADamerauLevenshteinDistance(plain(given), plain(name)); edits < least {
			nearest, least = name, edits
		}
	}
	if nearest == "" {
		return "the keys here are " + strings.Join(known, ", ")
	}
	return `did you mean "` + nearest + `"?`
}
