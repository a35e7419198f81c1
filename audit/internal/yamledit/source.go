package yamledit

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds where nodes start and end. The parser gives only a line and a column for each.
type source struct {
	// shape is text as the parser saw it: the same bytes, some of them blanked out.
	text, shape []byte
	lineStarts  []int
}

const byteOrderMark = "\xef\xbb\xbf"

func newSource(text, shape []byte) *source {
	s := &source{text: text, shape: shape, lineStarts: []int{len(shape) - len(bytes.TrimPrefix(shape, []byte(byteOrderMark)))}}
	for i, c := range shape {
		if c == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	return s
}

// start is at the node's anchor or tag, if it has one.
func (s *source) start(node *yaml.Node) int {
	if node.Line > len(s.lineStarts) {
		return len(s.shape)
	}
	offset := s.lineStarts[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(s.shape[offset:])
		offset += size
	}
	return offset
}

var (
	properties   = regexp.MustCompile(`^([&!]\S*\s+)*`)
	doubleQuoted = regexp.MustCompile(`(?s)^"([^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'([^']|'')*'`)
	closing      = regexp.MustCompile(`^([\s,]|#.*)*[\]}]`)
)

// past gives the end of what a pattern matches at an offset, or the offset.
func (s *source) past(pattern *regexp.Regexp, offset int) int {
	offset = min(offset, len(s.shape))
	return offset + len(pattern.Find(s.shape[offset:]))
}

// end is just after the node's last character.
func (s *source) end(node *yaml.Node) int {
	start := s.past(properties, s.start(node))
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*"+node.Value)
	case len(node.Content) > 0 && isFlow(node):
		return s.past(closing, s.end(node.Content[len(node.Content)-1]))
	case len(node.Content) > 0:
		return s.end(node.Content[len(node.Content)-1])
	case isFlow(node):
		return s.past(closing, start+1)
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return s.past(doubleQuoted, start)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return s.past(singleQuoted, start)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start = s.lineEnd(start)
	}
	// Text without quotes has no escapes, so its words stand in the file as they are.
	for word := range strings.FieldsSeq(node.Value) {
		start = min(start+max(bytes.Index(s.shape[start:], []byte(word)), 0)+len(word), len(s.shape))
	}
	return start
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func (s *source) lineStart(offset int) int {
	return max(bytes.LastIndexByte(s.shape[:offset], '\n')+1, min(s.lineStarts[0], offset))
}

// lineEnd is before the line break.
func (s *source) lineEnd(offset int) int {
	if length := bytes.IndexAny(s.shape[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(s.shape)
}

// nextLine is after the line break.
func (s *source) nextLine(offset int) int {
	if length := bytes.IndexByte(s.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(s.text)
}

func (s *source) column(offset int) int { return offset - s.lineStart(offset) }

func (s *source) startsLine(offset int) bool {
	return len(bytes.TrimSpace(s.shape[s.lineStart(offset):offset])) == 0
}

// head is where an entry starts: at its key, or in a block list at its dash.
func (s *source) head(parent *yaml.Node, e entry) int {
	switch {
	case e.key != nil:
		return s.start(e.key)
	case isFlow(parent):
		return s.start(e.value)
	}
	dash := s.start(e.value)
	for dash > 0 {
		if dash = max(bytes.LastIndexByte(s.shape[:dash], '-'), 0); !bytes.Contains(s.shape[s.lineStart(dash):dash], []byte("#")) {
			break
		}
	}
	return dash
}

// withComments moves the start of a block entry up over the comment lines that stand right above it.
func (s *source) withComments(head int) int {
	for s.startsLine(head) && s.lineStart(head) > s.lineStarts[0] {
		above := s.lineStart(s.lineStart(head)-1) + s.column(head)
		if above >= s.lineStart(head) || s.shape[above] != '#' || !s.startsLine(above) {
			break
		}
		head = above
	}
	return head
}

// layoutOf takes the first mapping and the first list below a key as the file's habit.
func layoutOf(root *yaml.Node) layout {
	found := map[yaml.Kind]int{}
	for queue := []*yaml.Node{root}; len(queue) > 0 && len(found) < 2; queue = queue[1:] {
		for _, e := range entriesOf(queue[0]) {
			queue = append(queue, e.value)
			_, known := found[e.value.Kind]
			isBlock := len(e.value.Content) > 0 && !isFlow(e.value)
			if isBlock && !known && e.key != nil && e.value.Line > e.key.Line {
				found[e.value.Kind] = e.value.Column - e.key.Column
			}
		}
	}
	return layout{mapping: max(found[yaml.MappingNode], kubectlLayout.mapping), list: found[yaml.SequenceNode]}
}
