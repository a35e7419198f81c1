package textfile

import (
	"io"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Visit is given an object and the line on which it starts.
type Visit func(content kube.Content, line int) error

// Objects reads Kubernetes objects from YAML or JSON: one or many documents, each an object, a List or an array.
// It holds only a few at a time, however long a List is. An error from visit ends it, and gains the file and line.
func Objects(name string, r io.Reader, visit Visit) error {
	text, err := newReader(r)
	if err != nil {
		return inFile(name, err)
	}
	const enoughToTell = 4 << 10
	// A fault in reading comes up again in the parser.
	if head, _ := text.Peek(enoughToTell); isJSON(head) {
		err = jsonObjects(newJSONParser(text), visit)
	} else {
		err = yamlObjects(text, visit)
	}
	return inFile(name, err)
}

// List reads one List of JSON as an API server sends it, and gives what it has beside its items.
func List(r io.Reader, visit func(kube.Content) error) (kube.Content, error) {
	p := newJSONParser(r)
	if token, err := p.token(); err != nil {
		return nil, err
	} else if token.Kind() != '{' {
		return nil, notAnObject(p.line())
	}
	return p.listEntries(func(_ kube.Content, item any, _ int) error { return visit(kube.Map(item)) })
}

func jsonObjects(p *jsonParser, visit Visit) error {
	for {
		if done, err := p.atEnd(); done || err != nil {
			return err
		}
		p.size = 0
		token, err := p.token()
		if err != nil {
			return err
		}
		d := document{visit: visit, line: p.line()}
		switch token.Kind() {
		case '[':
			err = p.items(func(item any, line int) error { return emit(item, line, visit) })
		case '{':
			var rest kube.Content
			if rest, err = p.listEntries(d.item); err == nil {
				err = d.finish(rest)
			}
		default:
			err = notAnObject(d.line)
		}
		if err != nil {
			return err
		}
	}
}

// listEntries reads the rest of an object that was opened, but passes on its "items", with the entries so far.
func (p *jsonParser) listEntries(visit func(rest kube.Content, item any, line int) error) (kube.Content, error) {
	rest := kube.Content{}
	return rest, p.each(func() error {
		token, err := p.token()
		if err != nil {
			return err
		}
		name := token.String()
		if name != "items" || p.PeekKind() != '[' {
			rest[name], err = p.value()
			return err
		}
		if _, err := p.token(); err != nil {
			return err
		}
		rest[name] = []any{}
		return p.items(func(item any, line int) error { return visit(rest, item, line) })
	})
}

// items reads the rest of an array of objects that was opened.
func (p *jsonParser) items(visit func(item any, line int) error) error {
	return p.each(func() error {
		p.size = 0
		if p.PeekKind() != '{' {
			item, err := p.value()
			if err != nil {
				return err
			}
			return visit(item, p.line())
		}
		if _, err := p.token(); err != nil {
			return err
		}
		line := p.line()
		item, err := p.entries()
		if err != nil {
			return err
		}
		return visit(item, line)
	})
}

// document is a top-level mapping that is being read. Its kind may come after its items, as it does from kubectl.
type document struct {
	visit Visit
	line  int
	// held are the items that do not say what they are: those of a typed List, or of an object that is no List.
	held      []any
	heldLines []int
}

func (d *document) item(rest kube.Content, item any, line int) error {
	if mayBeList(rest) {
		if inherit(rest, item); kube.String(item, "kind") != "" && kube.String(item, "apiVersion") != "" {
			return emit(item, line, d.visit)
		}
	}
	d.held, d.heldLines = append(d.held, item), append(d.heldLines, line)
	return nil
}

// finish takes the document's other entries.
func (d *document) finish(rest kube.Content) error {
	_, hasItems := rest["items"]
	if !hasItems || !mayBeList(rest) {
		if d.held != nil {
			rest["items"] = d.held
		}
		return emit(rest, d.line, d.visit)
	}
	if kube.String(rest, "metadata", "continue") != "" {
		return errorAt(d.line, "this List is only one page of a longer one: save it without a limit")
	}
	for i, item := range d.held {
		inherit(rest, item)
		if err := emit(item, d.heldLines[i], d.visit); err != nil {
			return err
		}
	}
	return nil
}

// isList tells a List from an object whose kind is, say, AllowList: a List has no name.
func isList(content kube.Content) bool {
	return strings.HasSuffix(kube.String(content, "kind"), "List") && kube.String(content, "metadata", "name") == ""
}

func mayBeList(content kube.Content) bool {
	return kube.String(content, "kind") == "" || isList(content)
}

// inherit gives an item of a typed List, such as a PodList, the kind that the API server leaves out.
func inherit(list kube.Content, item any) {
	kind := strings.TrimSuffix(kube.String(list, "kind"), "List")
	isTyped := kind != "" && list["apiVersion"] != nil
	if item := kube.Map(item); isTyped && item != nil && item["kind"] == nil {
		item["kind"], item["apiVersion"] = kind, list["apiVersion"]
	}
}

// emit passes on one object, or the items of a List within a List.
func emit(node any, line int, visit Visit) error {
	content := kube.Map(node)
	if content == nil {
		return notAnObject(line)
	}
	if _, hasItems := content["items"]; hasItems && isList(content) {
		for _, item := range kube.List(content, "items") {
			inherit(content, item)
			if err := emit(item, line, visit); err != nil {
				return err
			}
		}
		return nil
	}
	if err := visit(content, line); err != nil {
		return &Error{Line: line, Err: err}
	}
	return nil
}

func notAnObject(line int) error {
	return errorAt(line, "this is not a Kubernetes object: save kubectl's output with -o json or -o yaml")
}
