package mail_test

import (
	"context"
	"encoding/base64"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

func TestWaysToConnect(t *testing.T) {
	for name, test := range map[string]struct {
		server    testsmtp.Options
		configure func(*mail.SMTP)
	}{
		"STARTTLS":     {testsmtp.Options{}, func(*mail.SMTP) {}},
		"LOGIN":        {testsmtp.Options{Mechanism: "LOGIN"}, func(*mail.SMTP) {}},
		"implicit TLS": {testsmtp.Options{ImplicitTLS: true}, func(s *mail.SMTP) { s.TLS = mail.ImplicitTLS }},
		"an open relay": {
			testsmtp.Options{NoTLS: true, Anonymous: true}, func(s *mail.SMTP) { s.TLS, s.Username, s.PasswordFile = mail.NoTLS, "", "" },
		},
		"a password in the clear, by choice": {testsmtp.Options{NoTLS: true}, func(s *mail.SMTP) { s.TLS, s.AllowPlaintextAuth = mail.NoTLS, true }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.server)
			test.configure(&f.config.SMTP)
			f.check(mail.Probe(t.Context(), f.config))
			f.wantArrived()
			m := f.wantMail(f.archived(resultAt(day(1))), clean)[0]
			if m.Encrypted == test.server.NoTLS || m.User != f.config.SMTP.Username || m.From != "driftaudit@example.com" || !slices.Equal(m.To, []string{lead}) {
				t.Errorf("it came from %q as %q to %q, encrypted: %v", m.From, m.User, m.To, m.Encrypted)
			}
		})
	}
}

func TestThePasswordFromAVariable(t *testing.T) {
	config := mail.Config{SMTP: smtpFor(testsmtp.Start(t, testsmtp.Options{}))}
	config.SMTP.PasswordFile = ""
	for _, variable := range []string{"DRIFTAUDIT_SMTP_PASSWORD", "RELAY_PASSWORD"} {
		t.Setenv(variable, "")
		wantError(t, mail.Probe(t.Context(), config), "there is no password in")
		t.Setenv(variable, testsmtp.Password)
		if err := mail.Probe(t.Context(), config); err != nil {
			t.Error(err)
		}
		config.SMTP.PasswordEnv = "RELAY_PASSWORD"
	}
}

func TestThePasswordStaysHomeWithoutTrustedTLS(t *testing.T) {
	for want, test := range map[string]struct {
		server    testsmtp.Options
		configure func(*mail.SMTP)
	}{
		"does not offer STARTTLS":         {testsmtp.Options{NoTLS: true}, func(*mail.SMTP) {}},
		"set allowPlaintextAuth":          {testsmtp.Options{NoTLS: true}, func(s *mail.SMTP) { s.TLS = mail.NoTLS }},
		"give its CA in mail.smtp.caFile": {testsmtp.Options{}, func(s *mail.SMTP) { s.CAFile = "" }},
		"is that what this port speaks?":  {testsmtp.Options{}, func(s *mail.SMTP) { s.TLS = mail.ImplicitTLS }},
		"offers no way to log in":         {testsmtp.Options{Anonymous: true}, func(*mail.SMTP) {}},
	} {
		t.Run(want, func(t *testing.T) {
			test.server.Refuse = func(command, _ string) error {
				t.Errorf("the server got %s", command)
				return nil
			}
			f := newFixture(t, test.server)
			test.configure(&f.config.SMTP)
			wantError(t, mail.Probe(t.Context(), f.config), want)
			wantError(t, f.send(f.archived(resultAt(day(1)))), want)
		})
	}
}

func TestARefusedLoginIsTriedOnceAndShowsNoPassword(t *testing.T) {
	var logins atomic.Int32
	f := newFixture(t, testsmtp.Options{Refuse: func(_, password string) error {
		logins.Add(1)
		return testsmtp.Reply(535, "not "+password+" nor "+base64.StdEncoding.EncodeToString([]byte("\x00"+testsmtp.Username+"\x00"+password)))
	}})
	f.config.Routes, f.config.SMTP.Attempts = []mail.Route{shopRoute}, 3
	f.check(os.WriteFile(f.config.SMTP.PasswordFile, []byte("wr\"ong\\one\r\n"), 0o600))
	err := f.send(f.archived(resultAt(day(1))))
	wantError(t, err, "logging in as driftaudit: 535")
	wantError(t, err, "not [password] nor [password]")
	if wantError(t, err, "mail to route shop"); logins.Load() != 1 {
		t.Errorf("%d logins were tried, which can lock an account", logins.Load())
	}
}

func TestATemporaryRefusalIsRetried(t *testing.T) {
	for _, command := range []string{"AUTH", "MAIL", "RCPT", "DATA"} {
		t.Run(command, func(t *testing.T) {
			var refused atomic.Bool
			f := newFixture(t, testsmtp.Options{Refuse: func(got, _ string) error {
				if got == command && !refused.Swap(true) {
					return testsmtp.Reply(451, "come back later")
				}
				return nil
			}})
			f.config.SMTP.Attempts = 2
			f.wantMail(f.archived(resultAt(day(1))), clean)
		})
	}
}

func TestAMailThatIsRefusedStaysDue(t *testing.T) {
	var code atomic.Int32
	f := newFixture(t, testsmtp.Options{Refuse: func(command, _ string) error {
		if command == "DATA" && code.Load() != 0 {
			return testsmtp.Reply(int(code.Load()), "no")
		}
		return nil
	}})
	options := f.archived(resultAt(day(1)))
	for refusal, want := range map[int32]string{451: "451", 552: "lower mail.maxAttachmentMB"} {
		code.Store(refusal)
		wantError(t, f.send(options), want)
	}
	code.Store(0)
	f.wantMail(options, clean)
}

func TestOneBadAddressDoesNotCostTheOthersTheirMail(t *testing.T) {
	f := newFixture(t, testsmtp.Options{Refuse: func(_, argument string) error {
		return map[string]error{"left@example.com": testsmtp.Reply(550, "no such user"), "full@example.com": testsmtp.Reply(452, "mailbox full")}[argument]
	}})
	f.config.To, f.config.SMTP.Attempts = []string{"left@example.com", lead, "full@example.com"}, 2
	options := f.archived(resultAt(day(1)))
	wantError(t, f.send(options), "left@example.com was refused: 550")
	if to := f.wantArrived(clean)[0].To; !slices.Equal(to, []string{lead}) {
		t.Errorf("it went to %q", to)
	}
	receipt, err := f.archive.LastReceipt(t.Context(), "all", archive.AuditReport)
	if f.check(err); strings.Join(receipt.Refused, " ") != "full@example.com left@example.com" {
		t.Errorf("the receipt is %+v", receipt)
	}
	f.wantMail(options)
}

func TestASilentServerDoesNotOutlastTheContext(t *testing.T) {
	listener, err := net.Listen("tcp", testsmtp.Host+":0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	config := mail.Config{From: lead, To: []string{lead}, SMTP: mail.SMTP{Host: testsmtp.Host, Port: listener.Addr().(*net.TCPAddr).Port}}
	_, err = mail.Send(ctx, config, mail.Options{Failure: errCluster})
	wantError(t, err, "context deadline exceeded")
}
