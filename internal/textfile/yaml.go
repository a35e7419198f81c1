package textfile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// parseYAML gives the root of each document that is not empty, with aliases and merges resolved.
// The text starts after so many lines of its file.
func parseYAML(text []byte, linesBefore int) ([]*yaml.Node, error) {
	if !isText(text) {
		return nil, &Error{Line: linesBefore + firstInvalidLine(text), Err: errNotUTF8}
	}
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, placeYAMLError(err, text, linesBefore)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		r := resolver{linesBefore: linesBefore}
		root, err := r.resolve(document.Content[0], 0, false)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
}

func isText(text []byte) bool { return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 }

func firstInvalidLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !isText(line) {
			break
		}
	}
	return number
}

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

func placeYAMLError(err error, text []byte, linesBefore int) error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	} else if strings.Contains(message, "anchor") || strings.Contains(message, "control characters") {
		return errorAt(0, "not valid YAML: %s", message) // For any other error, no line means the first.
	}
	switch {
	case strings.Contains(message, "exceeded max depth"):
		return &Error{Line: linesBefore + line, Err: errTooDeep}
	case strings.Contains(message, "unexpected end of stream"):
		message += ": a quote is not closed, or " + errCutShort.Error()
	case strings.Contains(message, "cannot start any token") && bytes.Contains(text, []byte("\n\t")):
		message += ": indent with spaces, not tabs"
	}
	return errorAt(linesBefore+line, "not valid YAML: %s", message)
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// resolver replaces the aliases and merge keys of one document's tree, within the limits.
type resolver struct {
	linesBefore int
	aliasSize   int
}

func (r *resolver) resolve(node *yaml.Node, depth int, inAlias bool) (*yaml.Node, error) {
	if inAlias { // An anchor comes before its aliases, so its nodes have their lines already.
		const nodeSize = 64
		r.aliasSize += nodeSize + len(node.Value)
	} else {
		node.Line += r.linesBefore
	}
	switch {
	case r.aliasSize > MaxAliasSize:
		return nil, errorAt(node.Line, "aliases expand beyond the limit of %d MiB", MaxAliasSize>>20)
	case depth > MaxDepth:
		return nil, &Error{Line: node.Line, Err: errTooDeep}
	case node.Kind == yaml.AliasNode:
		return r.resolve(node.Alias, depth+1, true)
	}
	for i, child := range node.Content {
		resolved, err := r.resolve(child, depth+1, inAlias)
		if err != nil {
			return nil, err
		}
		node.Content[i] = resolved
	}
	if node.Kind == yaml.MappingNode && !inAlias {
		return node, mergeKeys(node)
	}
	return node, nil
}

// mergeKeys checks a mapping's keys, and replaces "<<" with the entries that it brings.
func mergeKeys(mapping *yaml.Node) error {
	var entries, merged []*yaml.Node
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		switch first, twice := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return errorAt(key.Line, "a key must be text: quote a value that starts with {{")
		case twice:
			return errorAt(key.Line, "the key %q is given twice, first on line %d (is a --- missing?)", key.Value, first)
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode: // With a scalar it is a key, which kubectl does not quote.
			merged = append(merged, value)
		default:
			lines[key.Value] = key.Line
			entries = append(entries, key, value)
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			return errorAt(other.Line, "<< can merge only a mapping")
		}
		for i := 0; i < len(other.Content); i += 2 {
			if _, given := lines[other.Content[i].Value]; !given {
				lines[other.Content[i].Value] = other.Content[i].Line
				entries = append(entries, other.Content[i], other.Content[i+1])
			}
		}
	}
	mapping.Content = entries
	return nil
}

// contentOf converts a resolved tree to maps and slices.
func contentOf(node *yaml.Node, scalar func(*yaml.Node) any) any {
	switch node.Kind {
	case yaml.MappingNode:
		entries := make(kube.Content, len(node.Content)/2)
		for i := 0; i < len(node.Content); i += 2 {
			entries[node.Content[i].Value] = contentOf(node.Content[i+1], scalar)
		}
		return entries
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = contentOf(item, scalar)
		}
		return items
	default:
		return scalar(node)
	}
}

// scalarOf leaves a date as it was written, and "yes" and "on" as text: tools write true.
func scalarOf(node *yaml.Node) any {
	var (
		whole    int64
		fraction float64
		truth    bool
	)
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool" && node.Decode(&truth) == nil:
		return truth
	case tag == "!!int" && node.Decode(&whole) == nil:
		return whole
	case (tag == "!!int" || tag == "!!float") && node.Decode(&fraction) == nil:
		if !math.IsNaN(fraction) && !math.IsInf(fraction, 0) { // JSON has neither.
			return fraction
		}
	}
	return node.Value
}
