package mail_test

import (
	"testing"

	"github.com/driftaudit/driftaudit/report/mail"
)

func TestBadConfigIsExplained(t *testing.T) {
	const injection = "\r\nBcc: eavesdropper@example.com"
	for want, spoil := range map[string]func(*mail.Config){
		"mail.from is not set":             func(c *mail.Config) { c.From = "" },
		`mail.from: "a@example.com\r\nBcc`: func(c *mail.Config) { c.From = "a@example.com" + injection },
		`mail.to: "=?utf-8?q?a=0D=0Ab?=`:   func(c *mail.Config) { c.To = []string{"=?utf-8?q?a=0D=0Ab?= <a@example.com>"} },
		"is not one address":               func(c *mail.Config) { c.To = []string{"a@example.com, b@example.com"} },
		"subjectPrefix holds a line break": func(c *mail.Config) { c.SubjectPrefix = "[prod]" + injection },
		"no one would get the mail":        func(c *mail.Config) { c.To, c.Routes = nil, nil },
		"use up to 63 letters":             func(c *mail.Config) { c.Routes[0].Name = "../shop" },
		`"All" is taken`:                   func(c *mail.Config) { c.Routes[0].Name = "All" },
		`routes[1].name "shop" is taken`:   func(c *mail.Config) { c.Routes = append(c.Routes, shopRoute) },
		"routes[0].to names no one":        func(c *mail.Config) { c.Routes[0].To = nil },
		"routes[0].teams names no team":    func(c *mail.Config) { c.Routes[0].Teams = nil },
		"never fires":                      func(c *mail.Config) { c.Schedule = "0 6 31 2 *" },
		"is no time zone":                  func(c *mail.Config) { c.Schedule, c.TimeZone = onMondays, "CEST" },
		"maxAttachmentMB must be from 0":   func(c *mail.Config) { c.MaxAttachmentMB = new(-1.0) },
		"must be an http or https address": func(c *mail.Config) { c.ArchiveURL = "javascript:alert(1)" },
		"mail.smtp.host is not set":        func(c *mail.Config) { c.SMTP.Host = "" },
		"have keys of their own":           func(c *mail.Config) { c.SMTP.Host = "smtp.example.com:587" },
		`mail.smtp.tls is "ssl"`:           func(c *mail.Config) { c.SMTP.TLS = "ssl" },
		"which is no port":                 func(c *mail.Config) { c.SMTP.Port = 70000 },
		"a password but no username":       func(c *mail.Config) { c.SMTP.PasswordFile = "password" },
	} {
		t.Run(want, func(t *testing.T) {
			config := mail.Config{From: lead, To: []string{lead}, Routes: []mail.Route{shopRoute}, SMTP: mail.SMTP{Host: "smtp.example.com"}}
			setting := mail.Setting{Archived: true}
			if err := config.Validate(setting); err != nil {
				t.Fatal(err)
			}
			spoil(&config)
			wantError(t, config.Validate(setting), want)
		})
	}
	if err := (mail.Config{}).Validate(mail.Setting{}); err != nil {
		t.Errorf("no mail at all gave %v", err)
	}
}
