// Package textfile reads users' files: YAML or JSON, gzipped or not, in UTF-8 or in the encoding that a byte order
// mark names. Its errors name the file, the line and the cause.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// The limits are far above real use. An object in etcd is at most 1.5 MiB.
const (
	// MaxSize limits one object of a snapshot, or a file of keys or certificates, after decompression.
	MaxSize = 32 << 20
	// MaxDepth limits nesting. It is the limit of both parsers, and of the API server.
	MaxDepth = 10_000
	// MaxAliasSize limits, roughly in bytes, what the aliases of one YAML document expand to.
	MaxAliasSize = 32 << 20
)

const (
	bufferSize    = 64 << 10
	byteOrderMark = "\ufeff"
)

// NewReader gives r's text as UTF-8, decompressed and without a byte order mark.
func NewReader(r io.Reader) (io.Reader, error) { return newReader(r) }

func newReader(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(r, bufferSize)
	head, err := raw.Peek(4)
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(raw); err == nil {
			raw = bufio.NewReaderSize(unzipped, bufferSize)
			head, err = raw.Peek(4)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, describeReadError(err)
	}
	decoder := unicode.BOMOverride(transform.Nop)
	if mark := string(head); mark == "\xff\xfe\x00\x00" || mark == "\x00\x00\xfe\xff" { // BOMOverride knows no UTF-32.
		decoder = utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM).NewDecoder()
	}
	return bufio.NewReaderSize(transform.NewReader(raw, decoder), bufferSize), nil
}

// ReadFile gives the text of a file of up to MaxSize.
func ReadFile(path string) ([]byte, error) { return ReadFileUpTo(path, MaxSize) }

// ReadFileUpTo gives the text of a file of up to limit bytes, which is a whole number of MiB.
func ReadFileUpTo(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := read(file, limit)
	return text, inFile(path, err)
}

func read(file *os.File, limit int) ([]byte, error) {
	var text bytes.Buffer
	// A file is measured first, so that refusing it takes no memory. A pipe can be read only once.
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size, err := copyText(io.Discard, io.NewSectionReader(file, 0, info.Size()), limit)
		if err != nil {
			return nil, err
		}
		text.Grow(size + bytes.MinRead)
	}
	if _, err := copyText(&text, file, limit); err != nil {
		return nil, err
	}
	if bytes.IndexByte(text.Bytes(), 0) >= 0 { // No text has one. UTF-16 without its mark has many.
		return nil, errNotUTF8
	}
	return text.Bytes(), nil
}

func copyText(w io.Writer, r io.Reader, limit int) (int, error) {
	text, err := newReader(r)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(w, io.LimitReader(text, int64(limit)+1))
	if size > int64(limit) {
		return 0, errTooLarge(limit)
	}
	return int(size), describeReadError(err)
}
