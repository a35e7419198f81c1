// Package export reads Kubernetes audit events out of the API server's files and the clouds' exports, as a stream.
package export

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftaudit/driftaudit/internal/textfile"
)

// MaxEntry limits one entry with its envelope. The API server takes no body above 3 MiB, and an entry has two.
const MaxEntry = 16 << 20

const (
	firstBuffer = 256 << 10
	blanks      = " \t\r\n"
)

// Damage says why an entry could not be read whole.
type Damage string

// The kinds of damage.
const (
	Cut       Damage = "cut or not valid JSON"
	Malformed Damage = "without a valid time, verb, user or object"
	CutFile   Damage = "the file is cut short"
)

// TooLarge is the damage of an entry above MaxEntry.
var TooLarge = Damage(fmt.Sprintf("larger than the limit of %d MiB", MaxEntry>>20))

// Scan calls visit for each audit entry in r, which may be gzipped. The Entry is valid only during the call.
// It looks for JSON objects and passes over what is between them, so it needs to know no export's framing.
func Scan(r io.Reader, visit func(*Entry)) error {
	r, err := textOf(r)
	if err != nil {
		return err
	}
	s := &scanner{source: r, buffer: make([]byte, firstBuffer), line: 1, visit: visit}
	s.fill()
	s.inList = startsList(s.pending)
	for s.seekObject() {
		s.readObject()
	}
	if !errors.Is(s.err, io.EOF) {
		return s.err
	}
	if s.inList && !s.recovering {
		visit(&Entry{Line: s.line, Damage: CutFile})
	}
	return nil
}

// textOf takes off one more gzip than textfile does: Firehose's records are gzipped, and S3 may gzip them again.
func textOf(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, firstBuffer)
	switch head, err := buffered.Peek(2); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(head) != "\x1f\x8b":
		return textfile.NewReader(buffered)
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return textfile.NewReader(unzipped)
}

type scanner struct {
	source io.Reader
	// err is what ended the source.
	err error
	// pending is the part of buffer that has not been looked at, and starts on line.
	buffer, pending []byte
	line            int
	visit           func(*Entry)

	parser parser
	// inList is true inside a list of entries, and cluster is whom that list's envelope names.
	inList  bool
	cluster string
	// prefix is what came before the object on its line.
	prefix []byte
	// recovering is true from a damaged entry to the next whole one.
	recovering bool
}

func startsList(text []byte) bool {
	rest, isList := bytes.CutPrefix(bytes.TrimLeft(text, blanks), []byte("["))
	return isList && bytes.HasPrefix(bytes.TrimLeft(rest, blanks), []byte("{"))
}

// fill reports whether it added to what is pending.
func (s *scanner) fill() bool {
	if s.err != nil || len(s.pending) == MaxEntry {
		return false
	}
	if len(s.pending) > len(s.buffer)/2 && len(s.buffer) < MaxEntry {
		s.buffer = make([]byte, min(4*len(s.buffer), MaxEntry))
	}
	kept := copy(s.buffer, s.pending)
	filled := kept
	// io.ReadFull would report a file's end and a cut gzip stream alike.
	for filled < len(s.buffer) && s.err == nil {
		var n int
		n, s.err = s.source.Read(s.buffer[filled:])
		filled += n
	}
	s.pending = s.buffer[:filled]
	return filled > kept
}

func (s *scanner) advance(n int) {
	s.line += bytes.Count(s.pending[:n], []byte("\n"))
	s.pending = s.pending[n:]
}

// seekObject passes over the text before the next object, and reports whether there is one.
func (s *scanner) seekObject() bool {
	for {
		between, _, found := bytes.Cut(s.pending, []byte("{"))
		if bytes.IndexByte(between, ']') >= 0 {
			s.inList, s.cluster = false, ""
		}
		// A file that starts in the middle of an entry has that entry's last member outside any object.
		if !s.recovering && bytes.Contains(between, []byte(`"stageTimestamp"`)) {
			s.recovering = true
			s.visit(&Entry{Line: s.line, Damage: Cut})
		}
		prefix := between[bytes.LastIndexByte(between, '\n')+1:]
		s.prefix = append(s.prefix[:0], prefix[:min(len(prefix), 64)]...)
		s.advance(len(between))
		if found || !s.fill() {
			return found
		}
	}
}

func (s *scanner) readObject() {
	length, err := s.parser.parse(s.pending)
	for errors.Is(err, io.ErrUnexpectedEOF) && s.fill() {
		length, err = s.parser.parse(s.pending)
	}
	switch {
	case errors.Is(err, errList):
		s.inList, s.cluster = true, s.parser.cluster()
	case err != nil:
		s.skipDamaged(err)
		return
	default:
		if entry := s.parser.entry(""); entry != nil {
			s.recovering = false
			s.emit(entry)
		}
	}
	s.advance(length)
}

func (s *scanner) emit(entry *Entry) {
	entry.Line = s.line
	if entry.Cluster == "" {
		entry.Cluster = s.cluster
	}
	if entry.Time.IsZero() {
		// CloudWatch's export to S3 starts each line with its time.
		_ = entry.Time.UnmarshalText(bytes.TrimSpace(s.prefix))
	}
	s.visit(entry)
}

// skipDamaged reports what can be read of an object that does not parse, and goes on at a later line.
func (s *scanner) skipDamaged(err error) {
	damage, fault := Cut, len(s.pending)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		fault = min(int(syntax.ByteOffset), fault)
	} else if len(s.pending) == MaxEntry {
		damage = TooLarge
	}
	damaged := s.pending[:resumeAt(s.pending, fault)]
	// Without the lines after it, which a cut entry may have taken for its own values.
	_, _ = s.parser.parse(damaged)
	entry := s.parser.entry(damage)
	if entry == nil && (len(s.prefix) == 0 && bytes.HasPrefix(damaged, []byte(`{"`)) || mentionsAudit(damaged)) {
		entry = &Entry{Damage: damage}
	}
	if entry != nil {
		s.recovering = true
		s.emit(entry)
	}
	for !bytes.HasSuffix(damaged, []byte("\n")) {
		if s.advance(len(damaged)); !s.fill() {
			return
		}
		damaged = s.pending[:resumeAt(s.pending, 0)]
	}
	s.advance(len(damaged))
}

// resumeAt gives the start of the line before the fault's, as a cut line can swallow the whole of the next one before
// anything is wrong. It is never in the first line.
func resumeAt(text []byte, fault int) int {
	second := bytes.IndexByte(text, '\n') + 1
	if second == 0 {
		return len(text)
	}
	before := bytes.TrimRight(text[:bytes.LastIndexByte(text[:fault], '\n')+1], blanks)
	return max(second, bytes.LastIndexByte(before, '\n')+1)
}

func mentionsAudit(text []byte) bool {
	return bytes.Contains(text, []byte("audit.k8s.io")) || bytes.Contains(text, []byte("auditID")) ||
		bytes.Contains(text, []byte("cloudaudit.googleapis.com"))
}
