package mail

import "cmp"

const (
	// everyone names the route that Config.To makes.
	everyone           = "all"
	defaultPasswordEnv = "DRIFTAUDIT_SMTP_PASSWORD" //nolint:gosec // The name of a variable.
	defaultAttempts    = 4
	// defaultAttachmentMB, once encoded, still passes a server that takes 10 MB.
	defaultAttachmentMB = 7
	implicitTLSPort     = 465
)

// Config is the mail section of the config file.
type Config struct {
	SMTP SMTP   `json:"smtp,omitzero"`
	From string `json:"from,omitempty"`
	// To get everything. They are the route named "all".
	To     []string `json:"to,omitempty"`
	Routes []Route  `json:"routes,omitempty"`
	// Schedule is a cron expression. Each time it fires a period begins, and the first run in a period sends the mail.
	// It needs an archive, which remembers what was sent. Without it, each scheduled audit is a period.
	Schedule string `json:"schedule,omitempty"`
	// TimeZone is that of Schedule. It defaults to that of the audit's schedule, and then to UTC.
	TimeZone string `json:"timeZone,omitempty"`
	// SubjectPrefix comes before the verdict, to tell installations apart.
	SubjectPrefix string `json:"subjectPrefix,omitempty"`
	// MaxAttachmentMB limits the reports that one mail carries, in all. It defaults to 7; 0 attaches none.
	MaxAttachmentMB *float64 `json:"maxAttachmentMB,omitempty"`
	// ArchiveURL is the web address at which readers can browse the archive, if there is one.
	ArchiveURL string `json:"archiveURL,omitempty"`
}

// Route sends some teams' findings to some addresses.
type Route struct {
	// Name identifies the route in receipts, so a renamed route starts afresh. It has letters, digits, dashes and underscores.
	Name string   `json:"name"`
	To   []string `json:"to"`
	// Teams are the teams whose findings it gets.
	Teams []string `json:"teams"`
}

// TLSMode says how the connection to the mail server is encrypted.
type TLSMode string

// The ways to connect.
const (
	// StartTLS upgrades the connection, and fails if the server cannot.
	StartTLS    TLSMode = "starttls"
	ImplicitTLS TLSMode = "implicit"
	NoTLS       TLSMode = "none"
)

// SMTP says how to reach the mail server.
type SMTP struct {
	Host string `json:"host,omitempty"`
	// Port defaults to 587 for StartTLS, 465 for ImplicitTLS and 25 for NoTLS.
	Port int `json:"port,omitempty"`
	// TLS defaults to ImplicitTLS on port 465, and to StartTLS on any other.
	TLS TLSMode `json:"tls,omitempty"`
	// CAFile holds PEM certificates to trust beside the system's.
	CAFile   string `json:"caFile,omitempty"`
	Username string `json:"username,omitempty"`
	// PasswordFile holds the password. Without it, the variable that PasswordEnv names does: DRIFTAUDIT_SMTP_PASSWORD by default.
	PasswordFile string `json:"passwordFile,omitempty"`
	PasswordEnv  string `json:"passwordEnv,omitempty"`
	// OAuth takes the place of the password.
	OAuth OAuth `json:"oauth,omitzero"`
	// AllowPlaintextAuth lets the password be sent with NoTLS.
	AllowPlaintextAuth bool `json:"allowPlaintextAuth,omitempty"`
	// Attempts bounds the tries for one mail when the refusal is temporary. It defaults to 4.
	Attempts int `json:"attempts,omitempty"`
}

// Enabled reports whether the config names anyone to mail.
func (c Config) Enabled() bool { return len(c.To) > 0 || len(c.Routes) > 0 }

func (c Config) routes() []Route {
	if len(c.To) == 0 && len(c.Routes) > 0 {
		return c.Routes
	}
	return append([]Route{{Name: everyone, To: c.To}}, c.Routes...)
}

func (c Config) attachmentLimit() int {
	if c.MaxAttachmentMB == nil {
		return defaultAttachmentMB * 1e6
	}
	return int(*c.MaxAttachmentMB * 1e6)
}

func (s SMTP) mode() TLSMode {
	if s.TLS == "" && s.Port == implicitTLSPort {
		return ImplicitTLS
	}
	return cmp.Or(s.TLS, StartTLS)
}

func (s SMTP) port() int {
	return cmp.Or(s.Port, map[TLSMode]int{StartTLS: 587, ImplicitTLS: implicitTLSPort, NoTLS: 25}[s.mode()])
}
