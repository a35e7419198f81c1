package archive

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// documentedChecks gives the shell blocks of the manual's section, without the first, which only sets their variables.
func documentedChecks(t *testing.T) []string {
	t.Helper()
	for _, program := range []string{"sh", "sha256sum", "openssl"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
			t.Skipf("%s is not on PATH", program)
		}
	}
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/archive.md"))(t)), "### With sha256sum and openssl")
	section, _, _ = strings.Cut(section, "\n## ")
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != 5 {
		t.Fatalf("the section has %d blocks of commands", len(blocks))
	}
	return blocks[1:]
}

// checkByHand runs the manual's checks on a run, and gives "+" or "-" for each, and their output.
func checkByHand(t *testing.T, archive, key string, run *Run) (outcomes, output string) {
	t.Helper()
	for _, block := range documentedChecks(t) {
		shell := exec.Command("sh", "-ec", block)
		shell.Dir = t.TempDir()
		shell.Env = append(os.Environ(), "archive="+archive, "key="+key, "run="+filepath.Join(archive, run.Manifest.Folder))
		printed, err := shell.CombinedOutput()
		outcomes, output = outcomes+map[bool]string{true: "+", false: "-"}[err == nil], output+string(printed)
	}
	return outcomes, output
}

func TestTheManualsCommands(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*fixture, []*Run)
		want   string
	}{
		"intact":              {func(*fixture, []*Run) {}, "++++"},
		"a file altered":      {tamperings["a file altered"].change, "-+++"},
		"another key":         {func(f *fixture, _ []*Run) { f.newKey() }, "+-++"},
		"the manifest edited": {func(f *fixture, r []*Run) { f.put(r[2].key(manifestName), string(r[2].data)+" ") }, "+--+"},
		"a run removed":       {tamperings["a run removed"].change, "+++-"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, filepath.Join(t.TempDir(), "the evidence"))
			runs := f.fourRuns()
			test.change(f, runs)
			outcomes, output := checkByHand(t, f.config.Location, f.publicFile, runs[2])
			if outcomes != test.want || name == "intact" && (strings.Count(output, ": OK") != 3 || !strings.Contains(output, runs[2].Digest)) {
				t.Errorf("the checks gave %s, want %s:\n%s", outcomes, test.want, output)
			}
		})
	}
}

func TestAKeyMadeByOpenSSL(t *testing.T) {
	documentedChecks(t)
	f := inFolder(t)
	script := `openssl genpkey -algorithm ed25519 -out "$0" && openssl pkey -in "$0" -pubout -out "$1" && openssl pkey -pubin -in "$1" -outform DER | sha256sum`
	hash := must(exec.Command("sh", "-ec", script, f.config.SigningKeyFile, f.publicFile).Output())(t)
	f.keys = must(ReadPublicKeys(f.publicFile))(t)
	f.reopen()
	f.audit(1)
	if id := f.wantIntact().Signers[0].KeyID; id != string(hash[:16]) {
		t.Errorf("the key's id is %s, and its hash %s", id, hash)
	}
}
