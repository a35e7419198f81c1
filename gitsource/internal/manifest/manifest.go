// Package manifest turns YAML and JSON into objects, as Argo CD reads them.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// sniffLength is how far the decoder looks to tell JSON from YAML.
const sniffLength = 4096

var errNoKind = errors.New("it is not an object with a kind")

// FromYAML reads a stream of documents. With an error it also gives the objects that came before.
func FromYAML(data []byte, file string) ([]job.Manifest, error) {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), sniffLength)
	var manifests []job.Manifest
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return manifests, nil
		}
		var objects []job.Manifest
		if err == nil && len(document) > 0 && !isNull(document) {
			objects, err = FromJSON(document, file)
		}
		if err != nil {
			return manifests, fmt.Errorf("document %d: %w", number, err)
		}
		manifests = append(manifests, objects...)
	}
}

type outline struct {
	Kind   string          `json:"kind"`
	Items  json.RawMessage `json:"items"`
	Spec   json.RawMessage `json:"spec"`
	Status json.RawMessage `json:"status"`
}

// FromJSON reads one object, or the items of a List.
func FromJSON(document []byte, file string) ([]job.Manifest, error) {
	object, err := readOutline(document)
	switch {
	case err != nil:
		return nil, err
	case isNull(object.Items) && object.Spec == nil && object.Status == nil:
		return nil, nil
	case !bytes.HasPrefix(object.Items, []byte("[")):
		return []job.Manifest{{JSON: document, File: file}}, nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(object.Items, &items); err != nil {
		return nil, err
	}
	manifests := make([]job.Manifest, len(items))
	for i, item := range items {
		if _, err := readOutline(item); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		manifests[i] = job.Manifest{JSON: item, File: file}
	}
	return manifests, nil
}

func readOutline(document []byte) (outline, error) {
	var object outline
	err := strictjson.UnmarshalCaseSensitivePreserveInts(document, &object)
	if isSyntax, offset := strictjson.SyntaxErrorOffset(err); isSyntax {
		return object, fmt.Errorf("line %d is not valid JSON", 1+bytes.Count(document[:offset], []byte("\n")))
	}
	if err != nil || object.Kind == "" {
		return object, errNoKind
	}
	return object, nil
}

func isNull(value json.RawMessage) bool { return string(value) == "null" }
