package export

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// members holds the JSON of what is wanted from an object, whichever export it is from.
type members struct {
	id, stage, verb, uri, user, impersonated, agent, object, status, request, response, received, completed []byte
	// wrapped is an Event inside an envelope, and time, logGroup and resourceID are the envelope's.
	wrapped, time, logGroup, resourceID []byte
	// The rest is of Google's LogEntry.
	method, resourceName, authentication, requestMetadata, rpcStatus, operation, resource, labels []byte
}

// slot gives the place for a member, or nil. The capitalised names are the columns of Azure's AKSAudit table.
func (m *members) slot(name []byte) *[]byte {
	switch string(name) {
	case "auditID", "AuditId":
		return &m.id
	case "stage", "Stage":
		return &m.stage
	case "verb", "Verb":
		return &m.verb
	case "requestURI", "RequestUri":
		return &m.uri
	case "user", "User":
		return &m.user
	case "impersonatedUser":
		return &m.impersonated
	case "userAgent", "UserAgent":
		return &m.agent
	case "objectRef", "ObjectRef":
		return &m.object
	case "responseStatus", "ResponseStatus":
		return &m.status
	case "requestObject", "RequestObject", "request":
		return &m.request
	case "responseObject", "ResponseObject", "response":
		return &m.response
	case "requestReceivedTimestamp", "RequestReceivedTime":
		return &m.received
	case "stageTimestamp", "StageReceivedTime":
		return &m.completed
	case "message", "log", "log_s":
		return &m.wrapped
	case "timestamp", "time", "TimeGenerated":
		return &m.time
	case "logGroup":
		return &m.logGroup
	case "resourceId", "ResourceId", "_ResourceId":
		return &m.resourceID
	case "methodName":
		return &m.method
	case "resourceName":
		return &m.resourceName
	case "authenticationInfo":
		return &m.authentication
	case "requestMetadata":
		return &m.requestMetadata
	case "status":
		return &m.rpcStatus
	case "operation":
		return &m.operation
	case "resource":
		return &m.resource
	case "labels":
		return &m.labels
	}
	return nil
}

// errList stops parsing at the start of a list of entries, which may be far too long to hold.
var errList = errors.New("a list of entries")

// parser takes objects apart, and reuses all its memory.
type parser struct {
	members
	decoder  jsontext.Decoder
	text     bytes.Buffer
	unquoted []byte
	current  Entry
}

// Whether text is valid UTF-8 matters only in the few members that are used.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// parse reads the object that text starts with, and gives its length. After an error, the members before it are set.
func (p *parser) parse(text []byte) (int, error) {
	p.members = members{}
	p.start(text)
	err := p.readMembers(true)
	return int(p.decoder.InputOffset()), err
}

func (p *parser) start(text []byte) {
	p.text = *bytes.NewBuffer(text)
	p.decoder.Reset(&p.text, lenient...)
}

func (p *parser) readMembers(outermost bool) error {
	return eachName(&p.decoder, func(name []byte) error {
		if outermost {
			switch string(name) {
			case "protoPayload", "properties":
				if p.decoder.PeekKind() == '{' {
					return p.readMembers(false)
				}
			case "events", "logEvents", "records", "items", "entries":
				if p.decoder.PeekKind() == '[' {
					_, _ = p.decoder.ReadToken() // It was just peeked at.
					return errList
				}
			}
		}
		value, err := p.decoder.ReadValue()
		if slot := p.slot(name); slot != nil && err == nil {
			*slot = value
		}
		return err
	})
}

var errNoObject = errors.New("not a JSON object")

// eachName calls readValue for each member of the next object. The decoder reads from a bytes.Buffer, so names and
// values are parts of that buffer and stay valid.
func eachName(decoder *jsontext.Decoder, readValue func(name []byte) error) error {
	if decoder.PeekKind() != '{' {
		return errNoObject
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name jsontext.Value
		if name, err = decoder.ReadValue(); err == nil {
			err = readValue(name[1 : len(name)-1])
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// each visits the members of an object. It leaves the parser's own members as they are.
func (p *parser) each(object []byte, visit func(name, value []byte)) error {
	p.start(object)
	return eachName(&p.decoder, func(name []byte) error {
		value, err := p.decoder.ReadValue()
		if err == nil {
			visit(name, value)
		}
		return err
	})
}

// Members visits the members of a JSON object, without decoding them.
func Members(object []byte, visit func(name, value []byte)) error {
	return new(parser).each(object, visit)
}

// unquote gives a JSON string's text, or nil for any other value.
func unquote(value []byte) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // It replaces what is not UTF-8.
	return text
}

// structured gives an object or list, which Azure's command line prints as a string, or nil for any other value.
func structured(value []byte) []byte {
	if text := unquote(value); text != nil {
		value = text
	}
	if len(value) == 0 || value[0] != '{' && value[0] != '[' {
		return nil
	}
	return value
}
