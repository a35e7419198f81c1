package testsmtp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"
)

// Message is one mail, decoded by the standard library.
type Message struct {
	// From, To, User and Encrypted come from the session that delivered it.
	From, User string
	To         []string
	Encrypted  bool

	Raw                 []byte
	Header              mail.Header
	Subject, Text, HTML string
	// Attachments are by file name.
	Attachments map[string][]byte
}

// Parse decodes a mail, such as an .eml file.
func Parse(t testing.TB, raw []byte) Message {
	t.Helper()
	parsed, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	m := Message{Raw: raw, Header: parsed.Header, Attachments: map[string][]byte{}}
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject")); err != nil {
		t.Fatal(err)
	}
	if err := m.readParts(parsed.Header.Get("Content-Type"), parsed.Body); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *Message) readParts(contentType string, body io.Reader) error {
	_, parameters, err := mime.ParseMediaType(contentType)
	if err != nil {
		return err
	}
	parts := multipart.NewReader(body, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = m.readPart(part)
		}
		if err != nil {
			return err
		}
	}
}

func (m *Message) readPart(part *multipart.Part) error {
	contentType, body := part.Header.Get("Content-Type"), io.Reader(part)
	if strings.HasPrefix(contentType, "multipart/") {
		return m.readParts(contentType, body)
	}
	if part.Header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	content, err := io.ReadAll(body)
	switch {
	case part.FileName() != "":
		m.Attachments[part.FileName()] = content
	case strings.HasPrefix(contentType, "text/html"):
		m.HTML = string(content)
	default:
		m.Text = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	return err
}
