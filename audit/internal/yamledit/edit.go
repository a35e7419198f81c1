package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Edit gives the file's whole text after the operations. It reads each result back, and refuses one that says anything
// else than was meant, as where an alias repeats the node.
func (d *Document) Edit(ops ...Op) ([]byte, error) {
	for _, op := range ops {
		want, err := Apply(d.Content, op)
		if err != nil {
			return nil, err
		}
		if diff.Equal(want, d.Content) {
			continue
		}
		if d.Address.Template && strings.Contains(asJSON(op.Value), "{{") {
			return nil, errors.New("the template would take the value's braces for an action")
		}
		next, err := Open(d.spliced(d.splices(op, want)), d.Address)
		if err != nil || !diff.Equal(next.Content, want) {
			return nil, fmt.Errorf("%s is written in a way that cannot be edited safely, such as with an anchor", op.Path)
		}
		d = next
	}
	return d.text, nil
}

// splice replaces a part of the text.
type splice struct {
	from, to int
	with     string
}

// spliced takes splices that are in the order of the text.
func (d *Document) spliced(splices []splice) []byte {
	var text []byte
	done := 0
	for _, s := range splices {
		if s.from < done || s.to < s.from || s.to > len(d.text) {
			return d.text
		}
		if bytes.Contains(d.text, []byte("\r\n")) {
			s.with = strings.ReplaceAll(strings.ReplaceAll(s.with, "\r\n", "\n"), "\n", "\r\n")
		}
		text, done = append(append(text, d.text[done:s.from]...), s.with...), s.to
	}
	return append(text, d.text[done:]...)
}

// splices works at the deepest node that the text has, and takes what goes there from want, the content as it should be.
func (d *Document) splices(op Op, want any) []splice {
	path := op.Path
	if op.Verb == Insert {
		path = path[:len(path)-1]
	}
	trail := d.follow(path)
	depth := len(trail) - 1
	node, reached := trail[depth].value, op.Path[:depth]
	switch {
	case depth < len(op.Path) && len(node.Content) > 0:
		return d.add(trail, op.Path[depth], Get(want, reached))
	case op.Verb != Remove || depth < len(op.Path) || depth == 0:
		return d.replace(trail, Get(d.Content, reached), Get(want, reached))
	case len(entriesOf(trail[depth-1].value)) == 1:
		return d.replace(trail[:depth], nil, Get(want, reached[:depth-1]))
	}
	return d.remove(trail[depth-1].value, trail[depth])
}

func inFlow(trail []entry) bool {
	return slices.ContainsFunc(trail, func(e entry) bool { return isFlow(e.value) && len(e.value.Content) > 0 })
}

// isJSON reports whether the document quotes its keys, as JSON does.
func (d *Document) isJSON() bool {
	return isFlow(d.root) && len(d.root.Content) > 0 && d.root.Content[0].Style != 0
}

// add gives a mapping or a list that is not empty one more entry. whole is its content with that entry.
func (d *Document) add(trail []entry, step Step, whole any) []splice {
	parent := trail[len(trail)-1].value
	entries := entriesOf(parent)
	index, added := len(entries), any(kube.Content{step.Name: kube.Get(whole, step.Name)})
	if step.IsItem {
		index = min(step.Index, len(kube.List(whole))-1)
		added = kube.List(whole)[index : index+1]
	}
	neighbour := entries[min(index, len(entries)-1)]
	head, end := d.head(parent, neighbour), d.end(neighbour.value)
	text, separator := layoutOf(d.root).block(added, d.column(head)), newLine(d.column(head))
	if isFlow(parent) {
		if text = flow(added, d.isJSON()); !d.startsLine(head) {
			separator = " "
		} else {
			separator = "\n" + string(d.text[d.lineStart(head):head])
		}
		text, separator = text[1:len(text)-1], ","+separator
	} else {
		head, end = d.withComments(head), d.lineEnd(end)
	}
	if index < len(entries) {
		return []splice{{head, head, text + separator}}
	}
	return []splice{{end, end, separator + text}}
}

// remove takes out one of several entries, with the comment on its line.
func (d *Document) remove(parent *yaml.Node, e entry) []splice {
	entries, head, end := entriesOf(parent), d.head(parent, e), d.end(e.value)
	switch {
	case !isFlow(parent) && d.startsLine(head):
		return []splice{{d.lineStart(head), d.nextLine(end), ""}}
	case e.index+1 < len(entries):
		return []splice{{head, d.withComments(d.head(parent, entries[e.index+1])), ""}}
	}
	return []splice{{d.end(entries[e.index-1].value), end, ""}}
}

// replace gives the last node of a trail another value.
func (d *Document) replace(trail []entry, old, value any) []splice {
	e := trail[len(trail)-1]
	if moves := d.reorder(e.value, kube.List(old), kube.List(value)); moves != nil {
		return moves
	}
	start, end, style := d.start(e.value), d.end(e.value), layoutOf(d.root)
	text, isText := value.(string)
	keepsQuotes := isText && !strings.Contains(text, "\n")
	switch {
	case keepsQuotes && e.value.Style == yaml.DoubleQuotedStyle:
		return []splice{{start, end, asJSON(text)}}
	case keepsQuotes && e.value.Style == yaml.SingleQuotedStyle:
		return []splice{{start, end, "'" + strings.ReplaceAll(text, "'", "''") + "'"}}
	case inFlow(trail):
		return []splice{{start, end, flow(value, d.isJSON())}}
	case e.key == nil:
		return []splice{{start, end, style.block(value, d.column(start))}}
	}
	colon := d.end(e.key) + bytes.IndexByte(d.shape[d.end(e.key):], ':') + 1
	written := style.afterKey(value, d.column(d.start(e.key)))
	first, rest, hasMore := strings.Cut(written, "\n")
	switch {
	case hasMore:
		// A comment after the old value stays on the key's line.
		return []splice{{colon, end, first}, {d.lineEnd(end), d.lineEnd(end), "\n" + rest}}
	case e.value.Line == e.key.Line && start < end:
		return []splice{{start, end, strings.TrimPrefix(written, " ")}}
	}
	return []splice{{colon, end, written}}
}

// reorder moves a list's items with their comments, or gives nil where the new list has other items.
func (d *Document) reorder(list *yaml.Node, old, items []any) []splice {
	entries := entriesOf(list)
	if len(items) != len(entries) || len(old) != len(entries) {
		return nil
	}
	var moves []splice
	for _, e := range entries {
		from, to := d.head(list, e), d.end(e.value)
		if !isFlow(list) {
			from, to = d.withComments(from), d.lineEnd(to)
		}
		moves = append(moves, splice{from: from, to: to})
	}
	taken := make([]bool, len(old))
	for i, item := range items {
		source := 0
		for source < len(old) && (taken[source] || !diff.Equal(old[source], item)) {
			source++
		}
		if source == len(old) {
			return nil
		}
		taken[source], moves[i].with = true, string(d.text[moves[source].from:moves[source].to])
	}
	return moves
}
