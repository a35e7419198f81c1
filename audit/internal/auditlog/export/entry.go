package export

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Entry is the little that is read of every audit event. Request reads the rest.
type Entry struct {
	Line int
	// Cluster is the envelope's name for the cluster, of which the last part after a slash is the short name, or "".
	Cluster string
	// Time may be zero in a damaged entry.
	Time   time.Time
	Damage Damage
	// Verb is set for the last stage of a write, as is Object where it could be read.
	Verb   Verb
	Object Object
	// Harmless says that it is known to have changed no object.
	Harmless bool

	members *members
}

// Verb is a request's verb.
type Verb string

// The verbs that write.
const (
	Create           Verb = "create"
	Update           Verb = "update"
	Patch            Verb = "patch"
	Delete           Verb = "delete"
	DeleteCollection Verb = "deletecollection"
)

// Object is what a request was about.
type Object struct {
	Group, Resource, Namespace, Name, Subresource string
}

// entry gives the audit entry that was just parsed, or nil for any other object.
func (p *parser) entry(damage Damage) *Entry {
	p.current = Entry{Cluster: p.cluster(), Damage: damage, members: &p.members}
	entry, envelopeTime := &p.current, timeOf(p.time)
	if p.id == nil && p.wrapped != nil && !p.unwrap() {
		return nil
	}
	switch {
	case p.id != nil:
		p.readEvent(entry)
	case p.method != nil && p.readLogEntry(entry):
	case entry.Damage != "" && p.wrapped != nil:
	default:
		return nil
	}
	if entry.Time = timeOf(p.completed); entry.Time.IsZero() {
		entry.Time = envelopeTime
	}
	unplaced := !entry.Harmless && entry.Object.Resource == ""
	if entry.Damage == "" && (entry.Time.IsZero() || unplaced) {
		entry.Damage = Malformed
	}
	return entry
}

// unwrap parses the Event in an envelope in the envelope's place, and reports whether there may be one.
func (p *parser) unwrap() bool {
	inner := p.wrapped
	if inner[0] == '"' {
		p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], inner) // A cut may have split a character.
		inner = bytes.TrimLeft(p.unquoted, blanks)
	}
	if !bytes.HasPrefix(inner, []byte("{")) {
		return false
	}
	if _, err := p.parse(inner); err != nil {
		p.wrapped, p.current.Damage = inner, cmp.Or(p.current.Damage, Cut)
		return p.id != nil || mentionsAudit(inner)
	}
	return true
}

func (p *parser) readEvent(entry *Entry) {
	stage := unquote(p.stage)
	if entry.setVerb(unquote(p.verb)); len(stage) > 0 && string(stage) != "ResponseComplete" {
		entry.Verb, entry.Harmless = "", true
	}
	if entry.Verb == "" {
		return
	}
	reference := structured(p.object)
	if reference == nil {
		// A request for a path such as /logs has no object.
		uri := unquote(p.uri)
		entry.Harmless = uri != nil && entry.Damage == "" && (p.status != nil || !bytes.HasPrefix(uri, []byte("/api")))
		return
	}
	var object Object
	err := p.each(reference, func(name, value []byte) {
		switch string(name) {
		case "apiGroup":
			object.Group = string(unquote(value))
		case "resource":
			object.Resource = string(unquote(value))
		case "namespace":
			object.Namespace = string(unquote(value))
		case "name":
			object.Name = string(unquote(value))
		case "subresource":
			object.Subresource = string(unquote(value))
		}
	})
	if err == nil {
		entry.setObject(object)
	}
}

func (e *Entry) setVerb(verb []byte) {
	for _, write := range [...]Verb{Create, Update, Patch, Delete, DeleteCollection} {
		if string(verb) == string(write) {
			e.Verb = write
		}
	}
	e.Harmless = e.Verb == "" && len(verb) > 0
}

func (e *Entry) setObject(object Object) {
	// The log puts a Namespace inside itself.
	if object.Group == "" && object.Resource == "namespaces" {
		object.Namespace = ""
	}
	e.Object = object
}

// cluster reads the name that AWS's or Azure's envelope gives.
func (m *members) cluster() string {
	if group := unquote(m.logGroup); group != nil {
		return path.Base(strings.TrimSuffix(string(group), "/cluster"))
	}
	return strings.ToLower(string(unquote(m.resourceID)))
}

// looseTime reads the ISO 8601 that databases print, where it has a zone.
func looseTime(text string) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	strict, _ := time.Parse(time.RFC3339, text)
	noColon, _ := time.Parse("2006-01-02T15:04:05Z0700", text)
	return cmp.Or(strict, noColon)
}

// timeOf reads RFC 3339 or CloudWatch's milliseconds, and gives zero for anything else.
func timeOf(value []byte) (at time.Time) {
	if text := unquote(value); text != nil {
		if at.UnmarshalText(text) != nil {
			at = looseTime(string(text))
		}
	} else if len(value) > 0 {
		if milliseconds, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			at = time.UnixMilli(milliseconds)
		}
	}
	if year := at.Year(); year < 2000 || year > 9000 {
		return time.Time{}
	}
	return at.UTC()
}
