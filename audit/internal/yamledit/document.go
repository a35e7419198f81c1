package yamledit

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// actionMark fills the place of a template's action. YAML takes it for part of a plain word.
const actionMark = "^"

// maxNodes stops aliases that expand without end.
const maxNodes = 2_000_000

// Address finds a document in a file again, after the file has changed.
type Address struct {
	// Template says that the file is a Go template.
	Template bool
	Number   int
	// Embedded leads to a text of several lines that is itself YAML, such as a kustomization's inline patch.
	Embedded Path
}

// Document is one YAML or JSON document in a file.
type Document struct {
	Address Address
	// Content is decoded. In a template, what an action writes is a run of ^.
	Content any

	*source
	root *yaml.Node
}

var errNoDocument = errors.New("the file has no such document")

// Parse reads the documents of a file.
func Parse(text []byte) ([]*Document, error) { return parse(text, text, Address{}) }

// ParseTemplate reads a Go template whose text outside its actions is YAML.
func ParseTemplate(text []byte) ([]*Document, error) {
	return parse(text, withoutActions(text), Address{Template: true})
}

// Open reads one document of a file.
func Open(text []byte, address Address) (*Document, error) {
	read := Parse
	if address.Template {
		read = ParseTemplate
	}
	documents, err := read(text)
	switch {
	case err != nil:
		return nil, err
	case address.Number >= len(documents):
		return nil, errNoDocument
	case address.Embedded != nil:
		return documents[address.Number].Embedded(address.Embedded)
	}
	return documents[address.Number], nil
}

func parse(text, shape []byte, address Address) ([]*Document, error) {
	from, decoder := newSource(text, shape), yaml.NewDecoder(bytes.NewReader(shape))
	var documents []*Document
	for budget := maxNodes; ; address.Number++ {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			// The library's message may quote the file.
			return nil, errors.New("it cannot be read as YAML")
		}
		root := node.Content[0]
		documents = append(documents, &Document{Address: address, Content: decode(root, kube.MaxDepth, &budget), source: from, root: root})
		if budget < 0 {
			return nil, errors.New("it is too large or too deep")
		}
	}
}

// decode takes the last of two equal keys, which a template's branches often have.
func decode(node *yaml.Node, depth int, budget *int) any {
	if *budget--; depth < 0 || *budget < 0 {
		*budget = -1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return decode(node.Alias, depth-1, budget)
	case yaml.MappingNode:
		entries := kube.Content{}
		for pair := range slices.Chunk(node.Content, 2) {
			entries[pair[0].Value] = decode(pair[1], depth-1, budget)
		}
		return entries
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = decode(item, depth-1, budget)
		}
		return items
	default:
		return decodeScalar(node)
	}
}

func decodeScalar(node *yaml.Node) any {
	var value any
	if node.Tag == "!!str" || node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	if whole, isWhole := value.(int); isWhole {
		return int64(whole)
	}
	return value
}

var (
	action       = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	onlyActions  = regexp.MustCompile(`(?m)^[ \t^]*\^[ \t^]*\r?$`)
	notLineBreak = regexp.MustCompile(`[^\r\n]`)
)

// overwritten has as many bytes and lines as text, so that a place in one is the same place in the other.
func overwritten(text []byte, filler byte) []byte {
	return notLineBreak.ReplaceAllFunc(text, func(c []byte) []byte { return bytes.Repeat([]byte{filler}, len(c)) })
}

func withoutActions(text []byte) []byte {
	marked := action.ReplaceAllFunc(text, func(found []byte) []byte { return overwritten(found, actionMark[0]) })
	return onlyActions.ReplaceAllFunc(marked, func(line []byte) []byte { return overwritten(line, ' ') })
}

// Embedded reads the literal text at a path as a document of its own.
func (d *Document) Embedded(path Path) (*Document, error) {
	trail := d.follow(path)
	node := trail[len(trail)-1].value
	if len(trail) <= len(path) || node.Style&yaml.LiteralStyle == 0 {
		return nil, errNoDocument
	}
	start, end := d.lineEnd(d.start(node)), d.lineEnd(d.end(node))
	shape := slices.Concat(overwritten(d.shape[:start], ' '), d.shape[start:min(end+1, len(d.shape))])
	documents, err := parse(d.text, shape, Address{Template: d.Address.Template, Number: d.Address.Number, Embedded: path})
	if err != nil || len(documents) == 0 {
		return nil, errNoDocument
	}
	return documents[0], nil
}

// entry is a node, with its key if it has one, and its place among its parent's entries.
type entry struct {
	key, value *yaml.Node
	index      int
}

func entriesOf(node *yaml.Node) []entry {
	var entries []entry
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			entries = append(entries, entry{value: child, index: i})
		} else if i%2 == 1 {
			entries = append(entries, entry{key: node.Content[i-1], value: child, index: i / 2})
		}
	}
	return entries
}

// follow gives the root, and an entry for each step that the text has. It stops at an alias.
func (d *Document) follow(path Path) []entry {
	trail, content := []entry{{value: d.root}}, d.Content
	for _, step := range path {
		entries, index := entriesOf(trail[len(trail)-1].value), -1
		for _, e := range entries {
			if e.key != nil && !step.IsItem && e.key.Value == step.Name {
				index = e.index
			}
		}
		if step.IsItem {
			index = step.among(kube.List(content))
		}
		if index < 0 || index >= len(entries) {
			break
		}
		trail, content = append(trail, entries[index]), Get(content, Path{step})
	}
	return trail
}

// Line is that of the node at a path or, where the document lacks it, of the nearest node above.
func (d *Document) Line(path Path) int {
	trail := d.follow(path)
	if last := trail[len(trail)-1]; last.key != nil {
		return last.key.Line
	}
	return trail[len(trail)-1].value.Line
}

// Nodes yields every node below the root, in the order of the text. The path holds only until the next is yielded.
func (d *Document) Nodes() iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) { walk(d.root, d.Content, nil, yield) }
}

func walk(node *yaml.Node, content any, path Path, yield func(Path, any) bool) bool {
	for _, e := range entriesOf(node) {
		step := Item(e.index)
		if e.key != nil {
			step = Step{Name: e.key.Value}
		}
		child := Get(content, Path{step})
		if !yield(append(path, step), child) || !walk(e.value, child, append(path, step), yield) {
			return false
		}
	}
	return true
}

// Fits reports whether a template's text could give this value: it is the value, but for its actions.
func Fits(written, value string) bool {
	before, _, hasAction := strings.Cut(written, actionMark)
	after := written[strings.LastIndex(written, actionMark)+1:]
	return written == value || (hasAction && strings.HasPrefix(value, before) && strings.HasSuffix(value, after))
}
