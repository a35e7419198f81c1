package kustomize

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// Kustomize's errors quote whole objects, patches and literals, any of which may belong to a Secret.
var cleanups = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// Every folder is first tried as a file, and that attempt is reported too.
	{regexp.MustCompile(`accumulation err='accumulating resources from '[^']*': [^\n]*?(must resolve to a file|is a folder, not a file)': `), ""},
	{regexp.MustCompile(`(?s)accumulation err='(?:accumulating|merging) resources from '([^']*)': (.*?)(?:': must build at directory.*)?$`), "$1: $2"},
	{regexp.MustCompile(`(?s)merging from generator .*: id resid.ResId\{.*Name:"([^"]*)".*\} `), "a generator's target $1 "},
	{regexp.MustCompile(`(?s)line \[[\d ]*\] has invalid utf8.*`), "a line is not valid UTF-8"},
	{regexp.MustCompile(`(recursed accumulation of path '[^']*': |accumulating resources: )`), ""},
	{regexp.MustCompile("(?s) with config: `.*`"), ""},
	{regexp.MustCompile(`(?s)(literal sources) \[.*\]: (invalid literal source) .*(, expected key=value)`), "$1: $2$3"},
	{regexp.MustCompile(`(?s)(literal sources|unable to parse SM or JSON patch from|illegally qualifies as both an SM and JSON patch:) .*`), "$1 [left out]"},
	{regexp.MustCompile(`(?s)(\[\d+ \d+|node contents:|\[patch: |map\[|&?\{).*`), "[left out]"},
	{regexp.MustCompile(`(?s)(out of bounds for value) .*`), "$1 [left out]"},
	{regexp.MustCompile(`(?s)(PatchStrategicMergeTransformer: )[^:]*: .*(: file does not exist)`), "${1}an entry is neither a patch nor a file"},
	{regexp.MustCompile(`(?s)"[^"]*" (is not a valid key name)`), "a line's key $1"},
	{regexp.MustCompile(`(?s)('[^']*\n|\n[^ ]).*`), ""},
	{regexp.MustCompile(`/@(source|remote\d+)/|@added\d+/`), ""},
	{regexp.MustCompile(`/@(source|remote\d+)`), "."},
}

// explain shortens an error to its cause, and takes out what it quotes.
func (b *build) explain(err error) error {
	message := err.Error()
	for _, cleanup := range cleanups {
		message = cleanup.pattern.ReplaceAllString(message, cleanup.replacement)
	}
	// The patterns know today's messages. This also catches a Secret's value in any other.
	return errors.New(job.Hider(b.secretValues()).Replace(strings.TrimSpace(message)))
}

// secretValues finds, in the files that the build has read, the values of Secrets and of their generators.
func (b *build) secretValues() []string {
	var values []string
	all := maps.Clone(b.seen)
	maps.Copy(all, b.added)
	for name, data := range all {
		var k types.Kustomization
		if IsKustomization(path.Base(name)) && k.Unmarshal(data) == nil {
			for _, generator := range k.SecretGenerator {
				values = append(values, generatedValues(generator.KvPairSources, path.Dir(name), all)...)
			}
			continue
		}
		objects, _ := kio.FromBytes(data)
		for _, object := range objects {
			var secret struct {
				Kind       string            `yaml:"kind"`
				Data       map[string]string `yaml:"data"`
				StringData map[string]string `yaml:"stringData"`
			}
			if _ = object.YNode().Decode(&secret); secret.Kind == "Secret" {
				values = slices.AppendSeq(slices.AppendSeq(values, maps.Values(secret.Data)), maps.Values(secret.StringData))
			}
		}
	}
	return values
}

func generatedValues(sources types.KvPairSources, dir string, files map[string][]byte) []string {
	pairs := slices.Clone(sources.LiteralSources)
	for _, name := range append(sources.EnvSources, sources.EnvSource) {
		pairs = append(pairs, strings.Split(string(files[path.Join(dir, name)]), "\n")...)
	}
	var values []string
	for _, pair := range pairs {
		values = append(values, strings.TrimSpace(pair[strings.Index(pair, "=")+1:]))
	}
	for _, name := range sources.FileSources {
		values = append(values, strings.TrimSpace(string(files[path.Join(dir, name[strings.Index(name, "=")+1:])])))
	}
	return values
}
