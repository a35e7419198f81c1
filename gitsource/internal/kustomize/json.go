package kustomize

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// asJSON gives what Kustomize would. That prints the object as YAML and parses it again, which is a quarter of a
// build's time, and is left out where it could change no value.
func asJSON(object *resource.Resource) ([]byte, error) {
	if mayChangeInPrint(object.YNode()) {
		return object.MarshalJSON()
	}
	var content map[string]any
	if err := object.YNode().Decode(&content); err != nil {
		return nil, err
	}
	return json.Marshal(content)
}

func mayChangeInPrint(node *yaml.Node) bool {
	switch {
	case node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode:
		usualTag := node.Tag == "" || node.Tag == yaml.NodeTagMap || node.Tag == yaml.NodeTagSeq
		return !usualTag || slices.ContainsFunc(node.Content, mayChangeInPrint)
	case node.Kind != yaml.ScalarNode || strings.ContainsFunc(node.Value, func(c rune) bool { return c < ' ' || c > '~' }):
		return true
	case node.Tag == yaml.NodeTagString:
		return node.Value == "<<"
	case node.Tag == yaml.NodeTagInt || node.Tag == yaml.NodeTagBool:
		return node.Style != 0
	}
	// What a transformer sets has no tag. The printer may have to quote an empty value or a time, and so make it a text.
	return node.Tag != "" || node.Value == "" || node.Value[0] < 'A'
}
