package textfile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/driftaudit/driftaudit/internal/textfile"
)

type level string

func (l *level) UnmarshalText(text []byte) error {
	if *l = level(text); *l != "high" {
		return errors.New("no such level")
	}
	return nil
}

type embedded struct {
	Version string `json:"version"`
}

type rule struct {
	Expires string `json:"expires"`
	Until   string `json:"until"`
	Level   level  `json:"level"`
}

type settings struct {
	embedded
	Name     string            `json:"name,omitempty"`
	Enabled  *bool             `json:"enabled"`
	Port     int               `json:"port"`
	Timeout  time.Duration     `json:"timeout"`
	Rules    []rule            `json:"rules"`
	Contexts map[string]string `json:"clusterContexts"`
}

const settingsYAML = `# comment
version: 1.30
name: Zoë 😀
enabled: yes
port: 25
timeout: 90s
rules:
- &first {expires: 2030-01-02, until: 2030-01-02, level: high}
- <<: *first
  expires: "2030-01-02"
clusterContexts: {"https://a/": b}
`

const settingsJSON = "{\n\t\"version\": 1.30, \"name\": \"Zoë \\ud83d\\ude00\", \"enabled\": true, \"port\": \"25\", \"timeout\": \"1m30s\",\n" +
	`"rules": [{"expires": "2030-01-02", "until": "2030-01-02", "level": "high"}, {"expires": "2030-01-02", "until": "2030-01-02", "level": "high"}],
	"clusterContexts": {"https:\/\/a\/": "b"}}`

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return encoded
	}
}

// savings are the ways in which one text gets saved.
var savings = map[string]func(string) string{
	"plain":            func(text string) string { return text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":              func(text string) string { return "\ufeff" + text },
	"no final newline": strings.TrimSpace,
	"gzip":             gzipped,
	"UTF-16LE":         utf16(unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":         utf16(unicode.BigEndian, unicode.UseBOM),
	"UTF-32": func(text string) string {
		encoded, _ := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String(text)
		return encoded
	},
	"UTF-16 gzip": func(text string) string { return gzipped(utf16(unicode.LittleEndian, unicode.UseBOM)(text)) },
}

func TestDecodeGivesOneResultHoweverSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	first := rule{"2030-01-02", "2030-01-02", "high"}
	want := settings{embedded{"1.30"}, "Zoë 😀", new(true), 25, 90 * time.Second, []rule{first, first}, map[string]string{"https://a/": "b"}}
	for _, text := range []string{settingsYAML, settingsJSON} {
		for name, save := range savings {
			var got settings
			if err := decode(t, save(text), &got); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if diff := cmp.Diff(want, got, cmp.AllowUnexported(settings{})); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func decode(t *testing.T, text string, target *settings) error {
	t.Helper()
	if err := os.WriteFile("f", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return textfile.DecodeFile("f", 1<<20, target)
}

func TestDecodeTakesWhatLooksLikeJSONAndWhatIsEmpty(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"": "", "# nothing\n": "", "---\nport:\nenabled:\nrules:\n---\n": "", "{}": "",
		`{"name": a}`: "a", `{"name": "a",}`: "a", `{"name": 'a'}`: "a", `{"name": "a"} # why`: "a", "{\"name\": \"a\", # why\n}": "a",
	} {
		var got settings
		if err := decode(t, text, &got); err != nil || got.Name != want || got.Enabled != nil {
			t.Errorf("%q gave %+v and %v", text, got, err)
		}
	}
}

const aliasBomb = `a: &a [x, x, x, x, x, x, x, x, x]
b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a]
c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b]
d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c]
e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d]
f: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e]
g: &g [*f, *f, *f, *f, *f, *f, *f, *f, *f]
h: &h [*g, *g, *g, *g, *g, *g, *g, *g, *g]
i: &i [*h, *h, *h, *h, *h, *h, *h, *h, *h]
`

func TestDecodeNamesTheLineAndTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"name: a\nprot: 1":                    `f:2: unknown key "prot": did you mean "port"?`,
		"cluster_contexts: {}":                `f:1: unknown key "cluster_contexts": did you mean "clusterContexts"?`,
		"rules:\n- colour: red":               `f:2: unknown key "rules[0].colour": the keys here are expires, level, until`,
		"{\n\"name\": \"a\",\n\"Port\": 1}":   `f:3: unknown key "Port": did you mean "port"?`,
		"name: a\n\nname: b":                  `f:3: the key "name" is given twice, first on line 1`,
		"{\"name\": \"a\",\n\"name\": \"b\"}": `f:2: the key "name" is given twice`,
		"port: many":                          `f:1: port must be a whole number, not "many"`,
		"name: [a]":                           `f:1: name must be text, not a list`,
		"timeout: 5":                          `f:1: timeout must be a duration`,
		"enabled: maybe":                      `f:1: enabled must be true or false, not "maybe"`,
		"rules: {level: high}":                `f:1: rules must be a list, not a mapping`,
		"rules:\n- level: [a]":                `f:2: rules[0].level must be text, not a list`,
		utf16(unicode.LittleEndian, unicode.IgnoreBOM)("port: 1"): `f: not valid UTF-8`,
		"rules:\n- level: low":               `f:2: rules[0].level: no such level`,
		"name: a\n---\nname: b":              `f:3: a second document`,
		"```yaml\nname: a":                   `f:1: not valid YAML`,
		"hunter2":                            `f:1: the file must be a mapping, not plain text`,
		"rules:\n\t- level: high":            `f:2: not valid YAML: found character that cannot start any token: indent with spaces`,
		"name: \"a\nport: 1":                 `a quote is not closed`,
		"{\"name\": \"a\",\n\"port\": ":      `f:2: the file is cut short`,
		"{\"name\": \"a\"\n\"port\": 1}":     `not valid YAML`,
		"port: 1\nname: Zo\xeb":              `f:2: not valid UTF-8`,
		"{\n\"name\": \"Zo\xeb\"}":           `f:2: not valid UTF-8`,
		gzipped(settingsYAML)[:60]:           `f: the file is cut short`,
		"PK\x03\x04\x00":                     `unpack it if it is an archive`,
		aliasBomb:                            `aliases expand beyond the limit`,
		"name: &a [*a]":                      `nested deeper than the limit`,
		strings.Repeat("[", 100_000):         `nested deeper than the limit`,
		"a: " + strings.Repeat("[", 100_000): `nested deeper than the limit`,

		gzipped(strings.Repeat(" ", 1<<20+1)): `f: larger than the limit of 1 MiB`,
	} {
		if err := decode(t, text, &settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gave %v, want %s", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(settingsYAML)
	f.Add(settingsJSON)
	f.Fuzz(func(t *testing.T, text string) {
		t.Chdir(t.TempDir())
		if err := decode(t, text, &settings{}); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
