package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// batchSize is how much of a List is parsed at once. An alias cannot reach an anchor in an earlier batch.
const batchSize = 4 << 20

// yamlSplitter cuts YAML into documents, and a long List into batches of items. The library can only parse a whole
// document, into a tree some 20 times its size.
type yamlSplitter struct {
	visit Visit
	// text is what has not been parsed yet, and starts after linesBefore lines.
	text        []byte
	linesBefore int
	// inItems says that the last line was within a top-level "items", whose entries start with itemStart.
	inItems   bool
	itemStart []byte
	// current and rest belong to a document of which a batch has been read.
	current *document
	rest    kube.Content
}

func yamlObjects(r *bufio.Reader, visit Visit) error {
	s := yamlSplitter{visit: visit}
	for continued := false; ; {
		line, err := r.ReadSlice('\n')
		if !continued {
			line = bytes.TrimPrefix(line, []byte(byteOrderMark)) // Files that were joined keep theirs.
			if err := s.before(line); err != nil {
				return err
			}
		}
		if s.text = append(s.text, line...); len(s.text) > MaxSize {
			return &Error{Line: s.linesBefore + 1, Err: errObjectTooLarge}
		}
		switch continued = errors.Is(err, bufio.ErrBufferFull); {
		case errors.Is(err, io.EOF):
			return s.parse(true)
		case err != nil && !continued:
			return &Error{Line: s.linesBefore + 1 + bytes.Count(s.text, newline), Err: describeReadError(err)}
		}
	}
}

// before parses what has been gathered, if line starts a new document or a new batch.
func (s *yamlSplitter) before(line []byte) error {
	content := bytes.TrimSpace(line)
	switch {
	case len(content) == 0 || content[0] == '#':
	case bytes.HasPrefix(line, []byte("---")) && (len(content) == 3 || line[3] == ' '):
		s.inItems = false
		if !bytes.HasPrefix(s.text, []byte("%")) { // A directive belongs to the document after it.
			return s.parse(true)
		}
	case string(bytes.TrimRight(line, " \r\n")) == "items:":
		s.inItems, s.itemStart = true, nil
	case !s.inItems:
	case s.itemStart == nil:
		s.inItems = content[0] == '-'
		s.itemStart = bytes.Clone(line[:bytes.IndexByte(line, '-')+1])
	case line[0] != ' ' && line[0] != '-':
		s.inItems = false
	case len(s.text) > batchSize && bytes.HasPrefix(line, s.itemStart):
		if err := s.parse(false); err != nil {
			return err
		}
		s.text, s.linesBefore = append(s.text, "items:\n"...), s.linesBefore-1
	}
	return nil
}

func (s *yamlSplitter) parse(endsDocument bool) error {
	roots, err := parseYAML(s.text, s.linesBefore)
	if err != nil {
		return err
	}
	s.text, s.linesBefore = s.text[:0], s.linesBefore+bytes.Count(s.text, newline)
	for i, root := range roots {
		if err := s.read(root); err != nil {
			return err
		}
		if s.current != nil && (endsDocument || i < len(roots)-1) {
			if err := s.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *yamlSplitter) read(root *yaml.Node) error {
	if root.Kind == yaml.SequenceNode {
		for _, item := range root.Content {
			if err := emit(contentOf(item, scalarOf), item.Line, s.visit); err != nil {
				return err
			}
		}
		return nil
	}
	if root.Kind != yaml.MappingNode {
		return notAnObject(root.Line)
	}
	if s.current == nil {
		s.current, s.rest = &document{visit: s.visit, line: root.Line}, kube.Content{}
	}
	var items []*yaml.Node
	for i := 0; i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		if key.Value == "items" && value.Kind == yaml.SequenceNode {
			items, s.rest[key.Value] = value.Content, []any{}
		} else if _, twice := s.rest[key.Value]; twice {
			return errorAt(key.Line, "the key %q is given twice (is a --- missing?)", key.Value)
		} else {
			s.rest[key.Value] = contentOf(value, scalarOf)
		}
	}
	for _, item := range items {
		if err := s.current.item(s.rest, contentOf(item, scalarOf), item.Line); err != nil {
			return err
		}
	}
	return nil
}

func (s *yamlSplitter) finish() error {
	d, rest := s.current, s.rest
	s.current, s.rest = nil, nil
	// YAML has no closing bracket, but kubectl writes a List's kind after its items.
	if _, hasItems := rest["items"]; hasItems && rest["apiVersion"] != nil && rest["kind"] == nil {
		return errorAt(s.linesBefore, "%w: the List that starts on line %d has no kind", errCutShort, d.line)
	}
	return d.finish(rest)
}
