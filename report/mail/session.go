package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"github.com/driftaudit/driftaudit/internal/textfile"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

// openTimeout is how long connecting, TLS and logging in may take.
const openTimeout = 30 * time.Second

func (s *server) address() string {
	return net.JoinHostPort(s.config.Host, strconv.Itoa(s.config.port()))
}

// session connects and logs in, calls use if that is set, and hangs up.
func (s *server) session(ctx context.Context, use func(*smtp.Client) error) error {
	tlsConfig, err := s.tlsConfig()
	if err != nil {
		return err
	}
	if s.password, err = s.readPassword(ctx); err != nil {
		return err
	}
	conn, err := (&net.Dialer{Timeout: openTimeout}).DialContext(ctx, "tcp", s.address())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	// The SMTP client takes no context.
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()

	client, err := s.open(conn, tlsConfig)
	if err == nil && use != nil {
		err = use(client)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	// The mail is the server's by now, whatever it says to this.
	_ = client.UpdateDeadline(5 * time.Second)
	_ = client.Quit()
	return nil
}

func (s *server) open(conn net.Conn, tlsConfig *tls.Config) (*smtp.Client, error) {
	if err := conn.SetDeadline(time.Now().Add(openTimeout)); err != nil {
		return nil, err
	}
	if s.config.mode() == ImplicitTLS {
		conn = tls.Client(conn, tlsConfig)
	}
	client, err := smtp.NewClient(conn, s.config.Host)
	if err != nil {
		return nil, fmt.Errorf("no greeting (mail.smtp.tls is %s: is that what this port speaks?): %w", s.config.mode(), err)
	}
	hostname, _ := os.Hostname()
	if err := client.Hello(cmp.Or(hostname, "localhost")); err != nil {
		return nil, err
	}
	if s.config.mode() == StartTLS {
		if offered, _ := client.Extension("STARTTLS"); !offered {
			return nil, errors.New("it does not offer STARTTLS: to mail without encryption, set mail.smtp.tls to none")
		}
		if err := client.StartTLS(tlsConfig); err != nil {
			return nil, fmt.Errorf("STARTTLS: %w", err)
		}
	}
	return client, s.logIn(client)
}

func (s *server) logIn(client *smtp.Client) error {
	user := s.config.Username
	if user == "" {
		return nil
	}
	_, offer := client.Extension("AUTH")
	offered, plaintext := strings.Fields(strings.ToUpper(offer)), s.config.AllowPlaintextAuth
	// Servers often offer challenges that they cannot check against their stored passwords, so those come last.
	var auth smtp.Auth
	switch {
	case s.config.usesOAuth() && !slices.Contains(offered, "XOAUTH2"):
		return fmt.Errorf("it does not offer XOAUTH2, which mail.smtp.oauth needs (it has: %s)", cmp.Or(offer, "none"))
	case s.config.usesOAuth():
		auth = smtp.XOAuth2Auth(user, s.password)
	case slices.Contains(offered, "PLAIN"):
		auth = smtp.PlainAuth("", user, s.password, s.config.Host, plaintext)
	case slices.Contains(offered, "LOGIN"):
		auth = smtp.LoginAuth(user, s.password, s.config.Host, plaintext)
	case slices.Contains(offered, "SCRAM-SHA-256"):
		auth = smtp.ScramSHA256Auth(user, s.password)
	case slices.Contains(offered, "CRAM-MD5"):
		auth = smtp.CRAMMD5Auth(user, s.password)
	default:
		return fmt.Errorf("it offers no way to log in with a password (it has: %s): if it needs none, drop mail.smtp.username", cmp.Or(offer, "none"))
	}
	if err := client.Auth(auth); err != nil {
		return fmt.Errorf("logging in as %s: %w", user, err)
	}
	return nil
}

func (s *server) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: s.config.Host, MinVersion: tls.VersionTLS12}
	if s.config.CAFile == "" {
		return config, nil
	}
	certificates, err := textfile.ReadFile(s.config.CAFile)
	if err != nil {
		return nil, fmt.Errorf("mail.smtp.caFile: %w", err)
	}
	system, _ := x509.SystemCertPool() // An image may have none.
	config.RootCAs = cmp.Or(system, x509.NewCertPool())
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("mail.smtp.caFile: %s holds no PEM certificate", s.config.CAFile)
	}
	return config, nil
}

func (s *server) readPassword(ctx context.Context) (string, error) {
	switch {
	case s.config.Username == "":
		return "", nil
	case s.config.usesOAuth():
		return s.accessToken(ctx)
	}
	return readSecret("password", "mail.smtp.password", s.config.PasswordFile, s.config.PasswordEnv, defaultPasswordEnv)
}

// readSecret reads what the settings key+"File" and key+"Env" name.
func readSecret(what, key, file, variable, defaultVariable string) (string, error) {
	// A variable's name is not quoted, in case the secret was written in its place.
	secret, source := os.Getenv(cmp.Or(variable, defaultVariable)), "the variable that "+key+"Env names ("+defaultVariable+" by default)"
	if file != "" {
		content, err := textfile.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("%sFile: %w", key, err)
		}
		secret, source = string(content), file
	}
	// Editors and echo end a file with a line break, and a Secret made from that file keeps it.
	if secret = strings.TrimRight(secret, "\r\n"); secret == "" {
		return "", fmt.Errorf("there is no %s in %s", what, source)
	}
	return secret, nil
}

// explain words an error for the user. It keeps no link to the original, in which a server may have echoed the password.
func (s *server) explain(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if untrusted := new(x509.UnknownAuthorityError); errors.As(err, untrusted) {
		text += "; give its CA in mail.smtp.caFile"
	}
	if s.password != "" {
		encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
		quoted := strconv.Quote(s.password)
		plain, xoauth2 := "\x00"+s.config.Username+"\x00"+s.password, "user="+s.config.Username+"\x01auth=Bearer "+s.password+"\x01\x01"
		for _, form := range []string{encode(plain), encode(xoauth2), encode(s.password), quoted[1 : len(quoted)-1], s.password} {
			text = strings.ReplaceAll(text, form, "[password]")
		}
	}
	if s.clientSecret != "" {
		text = strings.NewReplacer(s.clientSecret, "[secret]", url.QueryEscape(s.clientSecret), "[secret]").Replace(text)
	}
	return fmt.Errorf("mail server %s: %s", s.address(), present.Line(strings.ReplaceAll(text, "\n", "; ")))
}
