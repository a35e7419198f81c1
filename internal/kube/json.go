package kube

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// asStandard gives the bytes that encoding/json would, in half the time.
var asStandard = json.JoinOptions(
	json.Deterministic(true), json.FormatNilMapAsNull(true), json.FormatNilSliceAsNull(true),
	jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), lenient,
)

// lenient takes what the API server takes.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func (s *scratch) encode(content Content) ([]byte, error) {
	encoded := bytes.NewBuffer(s.encoded[:0])
	err := json.MarshalWrite(encoded, content, asStandard)
	return encoded.Bytes(), err
}

// decoder reads tokens itself, as no library's own "any" is both fast and true to whole numbers.
type decoder struct {
	jsontext.Decoder
	// names holds field names by their quoted text, as most objects have the same few.
	names map[string]string
	// fields holds entries of managedFields by their text, as objects of one shape have the same. They are half of an object.
	fields       map[string]Content
	sharesFields bool
}

const (
	mostNames, longestName    = 2000, 100
	mostFields, longestFields = 200, 8 << 10
)

var decoders = sync.Pool{New: func() any { return &decoder{names: map[string]string{}, fields: map[string]Content{}} }}

// Decode parses one JSON object.
func Decode(encoded []byte) (Content, error) { return decode(encoded, false) }

func decode(encoded []byte, sharesFields bool) (Content, error) {
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.sharesFields = sharesFields
	d.Reset(bytes.NewBuffer(encoded), lenient)
	node, err := d.value()
	if err != nil {
		return nil, errors.New("it is not valid JSON") // The library's error quotes the text.
	}
	content, isObject := node.(Content)
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) || (!isObject && node != nil) {
		return nil, errors.New("it is not one JSON object")
	}
	return content, nil
}

func (d *decoder) value() (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.entries()
	case '[':
		return d.items()
	case '"':
		return token.String(), nil
	case '0':
		if whole, err := strconv.ParseInt(token.String(), 10, 64); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(token.String(), 64)
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func (d *decoder) entries() (Content, error) {
	entries := Content{}
	for d.PeekKind() != '}' {
		name, err := d.name()
		if err != nil {
			return nil, err
		}
		if d.sharesFields && name == "fieldsV1" && d.PeekKind() == '{' {
			entries[name], err = d.sharedFields()
		} else {
			entries[name], err = d.value()
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := d.ReadToken()
	return entries, err
}

func (d *decoder) sharedFields() (Content, error) {
	text, err := d.ReadValue()
	if fields, known := d.fields[string(text)]; known || err != nil {
		return fields, err
	}
	fields, err := Decode(text)
	if len(d.fields) == mostFields {
		clear(d.fields)
	}
	if err == nil && len(text) <= longestFields {
		d.fields[string(text)] = fields
	}
	return fields, err
}

func (d *decoder) name() (string, error) {
	quoted, err := d.ReadValue()
	if name, known := d.names[string(quoted)]; known || err != nil {
		return name, err
	}
	// Its only error here is for invalid UTF-8, which it has replaced.
	unquoted, _ := jsontext.AppendUnquote(nil, quoted)
	name := string(unquoted)
	if len(d.names) == mostNames {
		clear(d.names)
	}
	if len(quoted) <= longestName {
		d.names[string(quoted)] = name
	}
	return name, nil
}

func (d *decoder) items() ([]any, error) {
	items := []any{}
	for d.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}
