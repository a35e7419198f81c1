package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// jsonParser reads JSON in one pass, and knows its line.
type jsonParser struct {
	*jsontext.Decoder
	source io.Reader
	// lines and size count what the Decoder has read since the start and since the last object.
	lines, size int
}

func newJSONParser(r io.Reader) *jsonParser {
	p := &jsonParser{source: r}
	p.Decoder = jsontext.NewDecoder(p)
	return p
}

var errNotJSON = errors.New("not valid JSON")

// isJSON reports whether text keeps to JSON's grammar as far as it goes. All else is YAML, which is nearly a superset:
// its parser does not take JSON Lines, or an emoji that is escaped as two halves.
func isJSON(text []byte) bool {
	if trimmed := bytes.TrimSpace(text); len(trimmed) == 0 || trimmed[0] != '{' && trimmed[0] != '[' {
		return false
	}
	for p := newJSONParser(bytes.NewReader(text)); ; {
		done, err := p.atEnd()
		if !done && err == nil {
			if err = p.SkipValue(); err != nil {
				err = p.placed(err)
			}
		}
		if done || err != nil {
			return !errors.Is(err, errNotJSON)
		}
	}
}

var newline = []byte{'\n'}

func (p *jsonParser) Read(buffer []byte) (int, error) {
	if p.size > MaxSize {
		return 0, errObjectTooLarge
	}
	n, err := p.source.Read(buffer[:min(len(buffer), bufferSize)])
	p.lines += bytes.Count(buffer[:n], newline)
	p.size += n
	return n, err
}

// line gives the line of the last token.
func (p *jsonParser) line() int { return 1 + p.lines - bytes.Count(p.UnreadBuffer(), newline) }

// placed words a parser's error. It leaves out the library's context, which quotes the file.
func (p *jsonParser) placed(err error) error {
	line := p.line()
	var syntax *jsontext.SyntacticError
	if errors.As(err, &syntax) {
		unread := p.UnreadBuffer()
		line += bytes.Count(unread[:min(max(syntax.ByteOffset-p.InputOffset(), 0), int64(len(unread)))], newline)
		err = fmt.Errorf("%w: %w", errNotJSON, syntax.Err)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return &Error{Line: 1 + p.lines, Err: errCutShort}
	case errors.Is(err, errObjectTooLarge):
		err = errObjectTooLarge
	case strings.Contains(err.Error(), "exceeded max depth"):
		err = errTooDeep
	case errors.Is(err, jsontext.ErrDuplicateName):
		err = fmt.Errorf("the key %q is given twice", syntax.JSONPointer.LastToken())
	case strings.Contains(err.Error(), "invalid UTF-8"):
		err = errNotUTF8
	}
	return &Error{Line: line, Err: err}
}

func (p *jsonParser) token() (jsontext.Token, error) {
	token, err := p.ReadToken()
	if err != nil {
		return token, p.placed(err)
	}
	return token, nil
}

// atEnd reports whether only white space is left after a top-level value.
func (p *jsonParser) atEnd() (bool, error) {
	kind := p.PeekKind()
	for kind == '0' && p.skipDashes() {
		kind = p.PeekKind()
	}
	if kind != 0 {
		return false, nil
	}
	if _, err := p.ReadToken(); err != io.EOF { //nolint:errorlint // A wrapped EOF is a file that is cut short.
		return false, p.placed(err)
	}
	return true, nil
}

// skipDashes passes over YAML's "---", which people also put between JSON documents.
func (p *jsonParser) skipDashes() bool {
	unread := bytes.TrimLeft(p.UnreadBuffer(), " \t\r\n")
	if !bytes.HasPrefix(unread, []byte("--")) {
		return false
	}
	rest := bytes.Clone(bytes.TrimLeft(unread, "-"))
	p.lines -= bytes.Count(rest, newline)
	p.source = io.MultiReader(bytes.NewReader(rest), p.source)
	p.Reset(p)
	return true
}

// each calls read for every element, or every name, of the array or object that was opened, and then closes it.
func (p *jsonParser) each(read func() error) error {
	for kind := p.PeekKind(); kind != ']' && kind != '}'; kind = p.PeekKind() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := p.token()
	return err
}

// value reads the next value as an object's content.
func (p *jsonParser) value() (any, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return p.entries()
	case '[':
		items := []any{}
		err := p.each(func() error {
			item, err := p.value()
			items = append(items, item)
			return err
		})
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		if whole, err := strconv.ParseInt(token.String(), 10, 64); err == nil {
			return whole, nil
		}
		return token.Float(), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

// entries reads the rest of an object that was opened.
func (p *jsonParser) entries() (kube.Content, error) {
	entries := kube.Content{}
	err := p.each(func() error {
		token, err := p.token()
		if err == nil {
			name := token.String()
			entries[name], err = p.value()
		}
		return err
	})
	return entries, err
}

// node reads the next value as YAML's tree, which keeps lines, so that one decoder serves both languages.
func (p *jsonParser) node() (*yaml.Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line(), Value: token.String()}
	switch token.Kind() {
	case '"':
		node.Tag, node.Style = "!!str", yaml.DoubleQuotedStyle
		return node, nil
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
		node.Kind = yaml.SequenceNode
	default:
		return node, nil
	}
	return node, p.each(func() error {
		child, err := p.node()
		node.Content = append(node.Content, child)
		return err
	})
}
