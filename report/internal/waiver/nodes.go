package waiver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/textfile"
)

// The file is read from YAML's nodes, so that each error has its line and an id such as 12e45678 stays text.

const nullTag = "!!null"

type reader func(*yaml.Node) error

// readers holds a reader for each key that a mapping may have.
type readers map[string]reader

func readMapping(node *yaml.Node, known readers) error {
	keys := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
	if node.Kind != yaml.MappingNode {
		return at(node, fmt.Errorf("expected keys and values: %s", keys))
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		read, isKnown := known[key.Value]
		switch {
		case !isKnown:
			return at(key, fmt.Errorf("unknown key %q: use %s", key.Value, keys))
		case seen[key.Value]:
			return at(key, fmt.Errorf(`the key %q is given twice: does a waiver lack its "- "?`, key.Value))
		}
		seen[key.Value] = true
		if err := read(value); err != nil {
			return err
		}
	}
	return nil
}

func hasKey(mapping *yaml.Node, key string) bool {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return true
		}
	}
	return false
}

func text(into *string) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return at(node, errors.New("expected one text here, not a list or a mapping"))
		}
		if node.ShortTag() != nullTag {
			*into = strings.TrimSpace(node.Value)
		}
		return nil
	}
}

// selector refuses an empty value, which would quietly widen the waiver to everything.
func selector(into *string) reader {
	return func(node *yaml.Node) error {
		if err := text(into)(node); err != nil || *into != "" {
			return err
		}
		return at(node, errors.New(`this value is empty: fill it in, or remove its key to match anything`))
	}
}

// parsed hands a text to parse, unless it is empty.
func parsed(parse func(string) error) reader {
	return func(node *yaml.Node) error {
		var value string
		if err := text(&value)(node); err != nil || value == "" {
			return err
		}
		return at(node, parse(value))
	}
}

// texts takes one text or a list of them. They are paths, in which a space at the end may be part of a key.
func texts(into *[]string) reader {
	return func(node *yaml.Node) error {
		items := []*yaml.Node{node}
		if node.Kind == yaml.SequenceNode || node.ShortTag() == nullTag {
			items = node.Content
		}
		for _, item := range items {
			if item.Kind != yaml.ScalarNode {
				return at(item, errors.New("expected a field's path here: put it in quotes"))
			}
			*into = append(*into, item.Value)
		}
		return nil
	}
}

func at(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &textfile.Error{Line: node.Line, Err: err}
}
