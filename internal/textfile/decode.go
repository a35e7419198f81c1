package textfile

import (
	"bytes"
	"encoding"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// DecodeFile is Decode for a file.
func DecodeFile(path string, target any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return Decode(path, file, target)
}

// Decode reads one YAML or JSON document into what target points at, by its json tags. A key that is unknown or given
// twice is an error. A scalar reaches a string or an UnmarshalText as it was written, quoted or not. What the file
// leaves out or sets to null keeps its value.
func Decode(name string, r io.Reader, target any) error {
	roots, err := Documents(name, r)
	switch {
	case err != nil || len(roots) == 0:
		return err
	case len(roots) > 1:
		return inFile(name, errorAt(roots[1].Line, "a second document starts here, and the file must hold one"))
	}
	return DecodeNode(name, roots[0], target)
}

// DecodeNode is Decode for a part of what Documents gave.
func DecodeNode(name string, node *yaml.Node, target any) error {
	return inFile(name, decode(node, reflect.ValueOf(target).Elem(), ""))
}

// Documents gives the root of each YAML or JSON document that is not empty, with lines, and with no aliases left.
func Documents(name string, r io.Reader) ([]*yaml.Node, error) {
	text, err := newReader(r)
	if err != nil {
		return nil, inFile(name, err)
	}
	inJSON := isJSON(text)
	all, err := readAll(text)
	if err != nil {
		return nil, inFile(name, err)
	}
	var roots []*yaml.Node
	if inJSON {
		roots, err = parseJSON(all)
	} else {
		roots, err = parseYAML(all, 0)
	}
	return roots, inFile(name, err)
}

func parseJSON(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for p := newJSONParser(bytes.NewReader(text)); ; {
		if done, err := p.atEnd(); done || err != nil {
			return roots, err
		}
		root, err := p.node()
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
}

func decode(node *yaml.Node, target reflect.Value, path string) error {
	if isNull(node) {
		return nil
	}
	if handled, err := decodeCustom(node, target, path); handled {
		return err
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return decode(node, target.Elem(), path)
	case reflect.Interface:
		target.Set(reflect.ValueOf(contentOf(node)))
		return nil
	case reflect.Struct:
		return decodeStruct(node, target, path)
	case reflect.Map:
		return decodeMap(node, target, path)
	case reflect.Slice:
		return decodeSlice(node, target, path)
	default:
		return decodeScalar(node, target, path)
	}
}

// decodeCustom handles the types that know their own form.
func decodeCustom(node *yaml.Node, target reflect.Value, path string) (handled bool, err error) {
	custom, isScalar := target.Addr().Interface(), node.Kind == yaml.ScalarNode
	switch custom := custom.(type) {
	case *time.Duration:
		if *custom, err = time.ParseDuration(node.Value); err != nil || !isScalar {
			return true, mismatch(node, path, "a duration such as 90s or 1h30m")
		}
		return true, nil
	case *time.Time:
		for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime + "Z07:00", time.DateTime} {
			if *custom, err = time.Parse(layout, node.Value); err == nil {
				return true, nil
			}
		}
		return true, mismatch(node, path, "a date such as 2030-12-31")
	}
	fromText, takesText := custom.(encoding.TextUnmarshaler)
	fromJSON, takesJSON := custom.(json.Unmarshaler)
	switch {
	case takesText && isScalar:
		err = fromText.UnmarshalText([]byte(node.Value))
	case takesJSON:
		var encoded []byte
		if encoded, err = json.Marshal(contentOf(node)); err == nil {
			err = fromJSON.UnmarshalJSON(encoded)
		}
	case takesText:
		return true, mismatch(node, path, "text")
	default:
		return false, nil
	}
	if err != nil {
		return true, errorAt(node.Line, "%s: %w", subject(path), err)
	}
	return true, nil
}

func decodeMap(node *yaml.Node, target reflect.Value, path string) error {
	if node.Kind != yaml.MappingNode {
		return mismatch(node, path, "a mapping")
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
		if err := decode(node.Content[i], key, path); err != nil {
			return err
		}
		if err := decode(node.Content[i+1], value, below(path, node.Content[i].Value)); err != nil {
			return err
		}
		target.SetMapIndex(key, value)
	}
	return nil
}

func decodeSlice(node *yaml.Node, target reflect.Value, path string) error {
	if node.Kind != yaml.SequenceNode {
		return mismatch(node, path, "a list")
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := decode(item, target.Index(i), path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	return nil
}

var switches = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func decodeScalar(node *yaml.Node, target reflect.Value, path string) error {
	wanted, ok := "text", node.Kind == yaml.ScalarNode
	switch {
	case target.Kind() == reflect.String:
		target.SetString(node.Value)
	case target.Kind() == reflect.Bool:
		truth, known := switches[strings.ToLower(node.Value)]
		target.SetBool(truth)
		wanted, ok = "true or false", known
	case target.CanInt():
		whole, err := strconv.ParseInt(node.Value, 10, target.Type().Bits())
		target.SetInt(whole)
		wanted, ok = "a whole number", err == nil
	case target.CanUint():
		whole, err := strconv.ParseUint(node.Value, 10, target.Type().Bits())
		target.SetUint(whole)
		wanted, ok = "a whole number that is not negative", err == nil
	default:
		fraction, err := strconv.ParseFloat(node.Value, target.Type().Bits())
		target.SetFloat(fraction)
		wanted, ok = "a number", err == nil
	}
	if !ok {
		return mismatch(node, path, wanted)
	}
	return nil
}

func mismatch(node *yaml.Node, path, wanted string) error {
	if path == "" && node.Kind == yaml.ScalarNode {
		// The wrong file may be a key or a password, so it is not quoted.
		return errorAt(node.Line, "the file must be %s, not plain text", wanted)
	}
	return errorAt(node.Line, "%s must be %s, not %s", subject(path), wanted, describe(node))
}

func subject(path string) string {
	if path == "" {
		return "the file"
	}
	return path
}

func below(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
