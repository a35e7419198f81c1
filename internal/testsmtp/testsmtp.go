// Package testsmtp runs a real SMTP server on loopback for tests, with TLS and authentication, and parses what arrives.
package testsmtp

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"
)

// What a client needs to know.
const (
	Host     = "127.0.0.1"
	Username = "driftaudit"
	Password = "made-up smtp pässword"
)

// Options says how the server behaves. The zero value offers STARTTLS, and demands a login after it.
type Options struct {
	ImplicitTLS bool
	NoTLS       bool
	// Anonymous offers no login, and demands none.
	Anonymous bool
	// Mechanism is PLAIN or LOGIN; the first by default.
	Mechanism string
	// AcceptToken, where set, adds XOAUTH2 and judges its tokens.
	AcceptToken func(token string) bool
	// Refuse, where set, may answer a command with an error, such as a Reply. The commands are AUTH, whose argument is
	// the password, MAIL, RCPT and DATA.
	Refuse func(command, argument string) error
}

// Reply is a refusal with an SMTP code.
func Reply(code int, text string) error { return &smtp.SMTPError{Code: code, Message: text} }

// Server is one SMTP server.
type Server struct {
	Port int
	// CAFile holds the certificate to trust, and PasswordFile the password.
	CAFile, PasswordFile string

	options Options
	mutex   sync.Mutex
	inbox   []envelope
}

type envelope struct {
	from, user string
	to         []string
	encrypted  bool
	data       []byte
}

// Start runs a server until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	// It lends its certificate, which is for 127.0.0.1.
	web := httptest.NewTLSServer(nil)
	web.Close()
	tlsConfig := &tls.Config{Certificates: web.TLS.Certificates}

	listener, err := net.Listen("tcp", Host+":0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Port: listener.Addr().(*net.TCPAddr).Port, options: options,
		CAFile:       writeFile(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})),
		PasswordFile: writeFile(t, "password", []byte(Password+"\n")),
	}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &session{server: s, conn: conn}, nil }))
	server.Domain, server.AllowInsecureAuth, server.ErrorLog = "localhost", options.NoTLS, log.New(io.Discard, "", 0)
	if options.ImplicitTLS {
		listener = tls.NewListener(listener, tlsConfig)
	} else if !options.NoTLS {
		server.TLSConfig = tlsConfig
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

func writeFile(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Take gives the mails that arrived since it was last called.
func (s *Server) Take(t testing.TB) []Message {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var messages []Message
	for _, e := range s.inbox {
		message := Parse(t, e.data)
		message.From, message.To, message.User, message.Encrypted = e.from, e.to, e.user, e.encrypted
		messages = append(messages, message)
	}
	s.inbox = nil
	return messages
}
