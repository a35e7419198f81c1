package textfile

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
)

// DecodeFile reads the one document of a file of up to limit bytes into what target points at, as DecodeNode does.
func DecodeFile(name string, limit int, target any) error {
	text, err := ReadFileUpTo(name, limit)
	if err != nil {
		return err
	}
	roots, err := Documents(name, text)
	switch {
	case err != nil || len(roots) == 0:
		return err
	case len(roots) > 1:
		return inFile(name, errorAt(roots[1].Line, "a second document starts here, and the file must hold one"))
	}
	return DecodeNode(name, roots[0], target)
}

// Documents gives the root of each YAML or JSON document that is not empty, with lines, and with no aliases left.
func Documents(name string, text []byte) ([]*yaml.Node, error) {
	if !isJSON(text) {
		roots, err := parseYAML(text, 0)
		return roots, inFile(name, err)
	}
	var roots []*yaml.Node
	for p := newJSONParser(bytes.NewReader(text)); ; {
		if done, err := p.atEnd(); done || err != nil {
			return roots, inFile(name, err)
		}
		root, err := p.node()
		if err != nil {
			return nil, inFile(name, err)
		}
		roots = append(roots, root)
	}
}

// DecodeNode reads a part of what Documents gave into what target points at, by its json tags. An unknown key is an
// error. Every scalar reaches its field as the text that was written, quoted or not, so that 1.30 stays "1.30".
func DecodeNode(name string, node *yaml.Node, target any) error {
	encoded, err := json.Marshal(contentOf(node, textOf), json.Deterministic(true))
	if err == nil {
		err = json.Unmarshal(encoded, target, strictly)
	}
	if refusal, ok := errors.AsType[*json.SemanticError](err); ok {
		err = explain(refusal, node)
	}
	return inFile(name, err)
}

var strictly = json.JoinOptions(json.RejectUnknownMembers(true), json.StringifyNumbers(true), json.WithUnmarshalers(json.JoinUnmarshalers(
	fromText(strconv.Atoi),
	fromText(func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }),
	fromText(time.ParseDuration),
	fromText(parseSwitch),
)))

// errWrongForm is for explain to word.
var errWrongForm = errors.New("the value has the wrong form")

func fromText[T any](parse func(string) (T, error)) *json.Unmarshalers {
	return json.UnmarshalFunc(func(encoded []byte, target *T) error {
		var text *string
		err := json.Unmarshal(encoded, &text)
		if err == nil && text != nil {
			*target, err = parse(*text)
		}
		if err != nil {
			return errWrongForm
		}
		return nil
	})
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errWrongForm
}

func textOf(scalar *yaml.Node) any {
	if isNull(scalar) {
		return nil
	}
	return scalar.Value
}
