package testsmtp

import (
	"cmp"
	"io"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type session struct {
	server *Server
	conn   *smtp.Conn
	envelope
}

func (s *session) refuse(command, argument string) error {
	if s.server.options.Refuse == nil {
		return nil
	}
	return s.server.options.Refuse(command, argument)
}

func (s *session) AuthMechanisms() []string {
	if s.server.options.Anonymous {
		return nil
	}
	if s.server.options.AcceptToken != nil {
		return []string{sasl.Login, "XOAUTH2"}
	}
	return []string{cmp.Or(s.server.options.Mechanism, sasl.Plain)}
}

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Login:
		return &login{check: s.check}, nil
	case "XOAUTH2":
		return xoauth2{s}, nil
	}
	return sasl.NewPlainServer(func(_, user, password string) error { return s.check(user, password) }), nil
}

func (s *session) check(user, password string) error {
	if err := s.refuse("AUTH", password); err != nil {
		return err
	}
	if user != Username || password != Password {
		return smtp.ErrAuthFailed
	}
	s.user = user
	return nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.user == "" && !s.server.options.Anonymous {
		return smtp.ErrAuthRequired
	}
	s.from = from
	return s.refuse("MAIL", from)
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if err := s.refuse("RCPT", to); err != nil {
		return err
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) (err error) {
	if s.data, err = io.ReadAll(r); err != nil {
		return err
	}
	if err := s.refuse("DATA", ""); err != nil {
		return err
	}
	_, s.encrypted = s.conn.TLSConnectionState()
	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()
	s.server.inbox = append(s.server.inbox, s.envelope)
	return nil
}

func (s *session) Reset() { s.envelope = envelope{user: s.user} }

func (*session) Logout() error { return nil }

// login is the LOGIN mechanism, the only one that Exchange offers for a password.
type login struct {
	user  string
	check func(user, password string) error
}

func (l *login) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.user == "":
		l.user = string(response)
		return []byte("Password:"), false, nil
	default:
		return nil, true, l.check(l.user, string(response))
	}
}

// xoauth2 is the mechanism in which Microsoft 365 and Gmail take a token.
type xoauth2 struct{ *session }

func (x xoauth2) Next(response []byte) (challenge []byte, done bool, err error) {
	rest, started := strings.CutPrefix(string(response), "user="+Username+"\x01auth=Bearer ")
	token, ended := strings.CutSuffix(rest, "\x01\x01")
	if err := x.refuse("AUTH", token); err != nil {
		return nil, true, err
	}
	if !started || !ended || !x.server.options.AcceptToken(token) {
		return nil, true, smtp.ErrAuthFailed
	}
	x.user = Username
	return nil, true, nil
}
