package main

import (
	"io"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + name)
	must(t, err)
	return string(text)
}

func yamlExamples(page string) []string {
	var examples []string
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(page, -1) {
		examples = append(examples, match[1])
	}
	return examples
}

func TestReferenceHasEveryCommandAndFlagAndNoOther(t *testing.T) {
	text := page(t, "commands.md")
	documented, known := map[string]bool{}, map[string]bool{"help": true}
	for _, match := range regexp.MustCompile(`--([a-z][a-z-]*)`).FindAllStringSubmatch(text, -1) {
		documented[match[1]] = true
	}
	for _, cmd := range newRootCommand(newTerminal(nil, io.Discard, io.Discard)).Commands() {
		if !cmd.Hidden && !strings.Contains(text, "\n## "+cmd.Name()+"\n") {
			t.Errorf("docs/commands.md lacks the command %s", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known[flag.Name] = true })
	}
	equal(t, "the flags in docs/commands.md", documented, known)
}

// keysOf lists the config's keys. Those of a list's or a map's items stand without what leads to them.
func keysOf(kind reflect.Type, prefix string) []string {
	switch kind.Kind() {
	case reflect.Slice, reflect.Map:
		return keysOf(kind.Elem(), "")
	case reflect.Struct:
	default:
		return nil
	}
	var keys []string
	for field := range kind.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous:
			keys = append(keys, keysOf(field.Type, prefix)...)
		case !field.IsExported():
		case field.Type == reflect.TypeFor[secretRef]():
			keys = append(keys, prefix+name)
		case field.Type.Kind() == reflect.Struct:
			keys = append(keys, keysOf(field.Type, prefix+name+".")...)
		default:
			keys = append(append(keys, prefix+name), keysOf(field.Type, "")...)
		}
	}
	return keys
}

func TestReferenceHasEveryConfigKey(t *testing.T) {
	text, keys := page(t, "configuration.md"), keysOf(reflect.TypeFor[config](), "")
	contains(t, strings.Join(keys, " "), "mail.smtp.host", "select.labels", "sshPrivateKey")
	for _, key := range keys {
		if !strings.Contains(text, "`"+key+"`") {
			t.Errorf("docs/configuration.md lacks the key %s", key)
		}
	}
}

func TestConfigExamplesAreValid(t *testing.T) {
	examples := yamlExamples(page(t, "configuration.md"))
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		cfg := load(t, t.TempDir(), example)
		must(t, cfg.Validate())
		must(t, cfg.Archive.Validate())
		must(t, cfg.checkMail())
	}
}
