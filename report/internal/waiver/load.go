package waiver

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	fileVersion = "1"
	// maxSize limits a file, and all the files of a folder together. It is room for over 10,000 waivers.
	maxSize = 4 << 20
)

// Load reads a waivers file, or all those in a folder. With no waivers, the list is empty and not nil.
func Load(path string) ([]result.Waiver, error) {
	files, err := textfile.Files(path)
	if err != nil {
		return nil, fmt.Errorf("read the waivers: %w", err)
	}
	all, size := []result.Waiver{}, 0
	for _, file := range files {
		text, err := textfile.ReadFileUpTo(file, maxSize)
		if err != nil {
			return nil, fmt.Errorf("read the waivers: %w", err)
		}
		if size += len(text); size > maxSize {
			return nil, fmt.Errorf("read the waivers: the files in %s are together larger than the limit of %d MiB", path, maxSize>>20)
		}
		waivers, err := read(file, text)
		if err != nil {
			return nil, err
		}
		all = append(all, waivers...)
	}
	return all, nil
}

// read takes YAML or JSON documents, each a waiver, a list of them, or a mapping with "version" and "waivers".
func read(name string, text []byte) ([]result.Waiver, error) {
	documents, err := textfile.Documents(name, text)
	if err != nil {
		return nil, err
	}
	var waivers []result.Waiver
	for _, document := range documents {
		nodes, err := entriesOf(name, document)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			w, err := decodeEntry(name, node)
			if err != nil {
				return nil, err
			}
			waivers = append(waivers, w)
		}
	}
	return waivers, nil
}

func entriesOf(name string, root *yaml.Node) ([]*yaml.Node, error) {
	list := root
	if root.Kind == yaml.MappingNode {
		list = valueOf(root, "waivers")
		if list == nil && valueOf(root, "version") == nil && valueOf(root, "reason") != nil {
			return []*yaml.Node{root}, nil
		}
		var file struct {
			Version version `json:"version"`
			Waivers skipped `json:"waivers"`
		}
		if err := textfile.DecodeNode(name, root, &file); err != nil || list == nil {
			return nil, err
		}
	}
	if list.Kind != yaml.SequenceNode && list.ShortTag() != "!!null" {
		return nil, &textfile.Error{File: name, Line: list.Line, Err: errors.New(`expected a list of waivers, each starting with "- "`)}
	}
	return list.Content, nil
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

type version string

func (*version) UnmarshalText(text []byte) error {
	if string(text) != fileVersion {
		return fmt.Errorf("this release reads waivers of version %s, not %q", fileVersion, text)
	}
	return nil
}

// skipped is for the list, whose entries are decoded one by one so that each has its line.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
