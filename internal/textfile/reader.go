// Package textfile reads users' files as people really save them: YAML or JSON, gzipped or not, in UTF-8 or UTF-16,
// with or without a byte order mark. Its errors name the file, the line and the cause.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// The limits are far above real use. An object in etcd is at most 1.5 MiB, and the deepest CRDs nest about 60 levels.
const (
	// MaxSize limits one object of a snapshot, or the whole of any other file, after decompression.
	MaxSize = 32 << 20
	// MaxDepth limits nesting.
	MaxDepth = 500
	// MaxAliasSize limits, roughly in bytes, what the aliases of one YAML document expand to.
	MaxAliasSize = 32 << 20
)

const bufferSize = 64 << 10

var (
	errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	errCutShort = errors.New("the file is cut short")
	errNotUTF8  = errors.New("not valid UTF-8: save the file as UTF-8")
)

// Error is a fault at one place in a file.
type Error struct {
	File string
	// Line starts at 1, and is 0 where it is not known.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// inFile names the file in an error from this package's parsers.
func inFile(name string, err error) error {
	var placed *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &placed) && placed.File == "":
		return &Error{File: name, Line: placed.Line, Err: placed.Err}
	default:
		return &Error{File: name, Err: err}
	}
}

// NewReader gives r's text as UTF-8, decompressed and without a byte order mark.
func NewReader(r io.Reader) (io.Reader, error) { return newReader(r) }

func newReader(r io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(&stickyReader{source: r}, bufferSize)
	head, err := peek(text)
	if err == nil && bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(text); err == nil {
			text = bufio.NewReaderSize(unzipped, bufferSize)
			head, err = peek(text)
		}
	}
	if err != nil {
		return nil, describeReadError(err)
	}
	if format := archiveFormat(head); format != "" {
		return nil, fmt.Errorf("this is %s, not YAML or JSON: unpack it first", format)
	}
	if wide := wideEncoding(head); wide != nil {
		text = bufio.NewReaderSize(transform.NewReader(text, wide.NewDecoder()), bufferSize)
	}
	if head, _ := text.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		_, err = text.Discard(len(byteOrderMark))
	}
	return text, err
}

// stickyReader repeats its first error, which a Peek would otherwise use up.
type stickyReader struct {
	source io.Reader
	err    error
}

func (r *stickyReader) Read(buffer []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.source.Read(buffer)
	}
	return n, r.err
}

const byteOrderMark = "\ufeff"

func peek(r *bufio.Reader) ([]byte, error) {
	const tarHeader = 512
	head, err := r.Peek(tarHeader)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func describeReadError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

func archiveFormat(head []byte) string {
	const tarMagicAt = 257
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return "a zip archive"
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(head, []byte("\xfd7zXZ")),
		bytes.HasPrefix(head, []byte("BZh91AY")), bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return "compressed other than by one gzip"
	case len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head, 0) >= 0:
		return "a tar archive"
	}
	return ""
}

// wideEncoding goes by the byte order mark, or else by the zero bytes of a first character in ASCII.
func wideEncoding(head []byte) encoding.Encoding {
	switch {
	case len(head) < 2:
		return nil
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), head[0] != 0 && head[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// Open is NewReader for a file.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := newReader(file)
	if err != nil {
		return nil, errors.Join(inFile(path, err), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

// ReadFile gives the text of a file of up to MaxSize.
func ReadFile(path string) ([]byte, error) {
	text, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	all, err := readAll(text)
	return all, inFile(path, err)
}

func readAll(r io.Reader) ([]byte, error) {
	all, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(all) > MaxSize {
		return nil, errTooLarge
	}
	return all, describeReadError(err)
}

// isJSON tells JSON from YAML, which may also start with a bracket, by the first key's quote.
func isJSON(text *bufio.Reader) bool {
	head, _ := text.Peek(bufferSize) // A fault in reading comes up again in the parser.
	head = bytes.TrimLeft(head, " \t\r\n")
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return false
	}
	head = bytes.TrimLeft(head, " \t\r\n{[")
	return len(head) == 0 || bytes.IndexByte([]byte(`"}]`), head[0]) >= 0
}
