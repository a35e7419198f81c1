package mail

import (
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"regexp"
	"strings"

	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const maxAttachmentMB = 1000

var routeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

// Setting says what else the job has, for Config.Validate.
type Setting struct {
	// Archived is whether the job has an archive.
	Archived bool
	// DryRun is whether the mail is only written to files, which needs no server, addresses or archive.
	DryRun bool
}

// Validate says what is wrong with the config, without touching a file or the network. The zero value is valid.
func (c Config) Validate(setting Setting) error {
	problems := []error{c.validateContent(), c.validateSchedule(), c.validateRoutes()}
	switch {
	case setting.DryRun:
	case c.Enabled():
		problems = append(problems, c.SMTP.validate())
		if c.From == "" {
			problems = append(problems, errors.New("mail.from is not set"))
		}
		if c.Schedule != "" && !setting.Archived {
			problems = append(problems, errors.New("mail.schedule needs an archive, which remembers what was sent: "+
				"set one, or drop the schedule to mail after every run"))
		}
	case c.SMTP.Host != "":
		problems = append(problems, errors.New("mail.smtp.host is set, but no one would get the mail: set mail.to or mail.routes"))
	}
	return errors.Join(problems...)
}

func (c Config) validateContent() error {
	switch {
	case present.Line(c.SubjectPrefix) != c.SubjectPrefix:
		return errors.New("mail.subjectPrefix holds a line break or another control character")
	case c.MaxAttachmentMB != nil && !(*c.MaxAttachmentMB >= 0 && *c.MaxAttachmentMB <= maxAttachmentMB):
		return fmt.Errorf("mail.maxAttachmentMB must be from 0 to %d", maxAttachmentMB)
	case c.ArchiveURL != "" && present.WebURL(c.ArchiveURL) == "":
		return errors.New("mail.archiveURL must be an http or https address")
	case c.From != "":
		return validateAddresses("mail.from", []string{c.From})
	}
	return nil
}

func (c Config) validateSchedule() error {
	if c.Schedule == "" {
		return nil
	}
	if _, err := cronspec.Parse(c.Schedule, c.TimeZone); err != nil {
		return fmt.Errorf("mail: %w", err)
	}
	return nil
}

func (c Config) validateRoutes() error {
	problems := []error{validateAddresses("mail.to", c.To)}
	// Names become file names, which some systems do not tell apart by case.
	taken := map[string]bool{everyone: true}
	for i, route := range c.Routes {
		at := fmt.Sprintf("mail.routes[%d]", i)
		switch {
		case !routeName.MatchString(route.Name):
			problems = append(problems, fmt.Errorf("%s.name is %q: use up to 63 letters, digits, dashes and underscores", at, route.Name))
		case taken[strings.ToLower(route.Name)]:
			problems = append(problems, fmt.Errorf("%s.name %q is taken: each route needs its own, and %q is that of mail.to", at, route.Name, everyone))
		case len(route.To) == 0:
			problems = append(problems, fmt.Errorf("%s.to names no one", at))
		case len(route.Teams) == 0:
			problems = append(problems, fmt.Errorf("%s.teams names no team: those who should get everything belong in mail.to", at))
		}
		taken[strings.ToLower(route.Name)] = true
		problems = append(problems, validateAddresses(at+".to", route.To))
	}
	return errors.Join(problems...)
}

func validateAddresses(key string, addresses []string) error {
	for _, address := range addresses {
		parsed, err := netmail.ParseAddress(address)
		if err != nil || present.Line(address+parsed.Name) != address+parsed.Name {
			return fmt.Errorf("%s: %q is not one address, such as platform@example.com or Platform <platform@example.com>", key, address)
		}
	}
	return nil
}

func (s SMTP) validate() error {
	mode := s.mode()
	switch {
	case s.Host == "":
		return errors.New("mail.smtp.host is not set")
	case strings.ContainsAny(s.Host, ":/@ ") && net.ParseIP(s.Host) == nil:
		return errors.New("mail.smtp.host takes a name or an IP address alone: the port and the user have keys of their own")
	case mode != StartTLS && mode != ImplicitTLS && mode != NoTLS:
		return fmt.Errorf("mail.smtp.tls is %q: use %s, %s or %s", mode, StartTLS, ImplicitTLS, NoTLS)
	case s.Port < 0 || s.Port > 65535:
		return fmt.Errorf("mail.smtp.port is %d, which is no port", s.Port)
	case s.Attempts < 0:
		return errors.New("mail.smtp.attempts is negative")
	case s.PasswordFile != "" && s.PasswordEnv != "":
		return errors.New("mail.smtp has both passwordFile and passwordEnv: keep one")
	case s.Username == "" && s.PasswordFile+s.PasswordEnv != "":
		return errors.New("mail.smtp has a password but no username")
	case s.Username != "" && mode == NoTLS && !s.AllowPlaintextAuth:
		return errors.New("mail.smtp would send the password without TLS: use TLS, or set allowPlaintextAuth")
	}
	return s.validateOAuth()
}
