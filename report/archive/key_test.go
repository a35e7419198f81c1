package archive

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (f *fixture) wantProblems(options VerifyOptions, want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, briefly(must(f.Verify(f.t.Context(), options))(f.t).Problems)); diff != "" {
		f.t.Error(diff)
	}
}

func TestARewrittenArchiveFailsOnlyItsSignatures(t *testing.T) {
	for name, forger := range map[string]*Archive{"with none": {}, "with another key": inFolder(t).Archive} {
		t.Run(name, func(t *testing.T) {
			f, previous := inFolder(t), ""
			for _, run := range []*Run{f.audit(1), f.audit(2)} {
				run.Manifest.Previous = previous
				data := must(seal(run.Manifest, forger.key))(t)
				f.putManifest(run, string(data))
				previous = digestOf(data)
			}
			if text := textOf(t, must(f.Verify(t.Context(), VerifyOptions{}))(t)); !strings.Contains(text, "Signatures were not checked") {
				t.Error(text)
			}
			// That the job goes on signing must not vouch for what came before.
			f.audit(3)
			f.wantProblems(VerifyOptions{PublicKeys: f.keys}, "1 untrusted chain/000001.json", "2 untrusted chain/000002.json")
		})
	}
}

func TestABlankedSignatureFails(t *testing.T) {
	f := inFolder(t)
	run := f.audit(1)
	f.putManifest(run, signatureLine.ReplaceAllString(string(run.data), "{\n  \"signature\": \"\",\n"))
	f.wantProblems(VerifyOptions{PublicKeys: f.keys}, "0 added "+run.Manifest.Folder, "1 altered chain/000001.json")
}

func TestKeysRotate(t *testing.T) {
	f := inFolder(t)
	f.config.SigningKeyFile = ""
	f.reopen()
	check(t, f.AddReceipt(t.Context(), receiptFor(f.audit(1))))
	f.newKey()
	oldFile := f.publicFile
	f.audit(2)
	f.newKey()
	f.audit(3)
	f.audit(4)

	both := filepath.Join(t.TempDir(), "keys.pem")
	check(t, os.WriteFile(both, slices.Concat(must(os.ReadFile(oldFile))(t), must(os.ReadFile(f.publicFile))(t)), 0o600))
	keys := must(ReadPublicKeys(both))(t)
	v := must(f.Verify(t.Context(), VerifyOptions{PublicKeys: keys, SignedFrom: 2}))(t)
	if want := []Signer{{"", 1, 1}, {keyID(keys[0]), 2, 2}, {keyID(keys[1]), 3, 4}}; len(v.Problems) > 0 || !slices.Equal(v.Signers, want) {
		t.Error(textOf(t, v))
	}
	f.wantProblems(VerifyOptions{PublicKeys: keys}, "1 untrusted chain/000001.json", "1 untrusted "+f.list(receiptsDir)[0])
	f.wantProblems(VerifyOptions{PublicKeys: keys[1:], SignedFrom: 2}, "2 untrusted chain/000002.json")
	f.wantProblems(VerifyOptions{PublicKeys: keys, SignedFrom: 5}, "5 removed chain/000005.json")
}

func TestKeyFiles(t *testing.T) {
	f := inFolder(t)
	private, fresh := f.config.SigningKeyFile, filepath.Join(t.TempDir(), "fresh")
	if mode := must(os.Stat(private))(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the private key has the mode %o", mode)
	}
	_, err := GenerateKey(private, fresh)
	wantError(t, err, "never overwritten")
	_, err = GenerateKey(fresh, f.publicFile)
	wantError(t, err, "never overwritten")
	if _, err := os.Stat(fresh); err == nil {
		t.Error("half a key pair was left")
	}
	_, err = ReadPublicKeys(private)
	wantError(t, err, `holds "PRIVATE KEY" where a "PUBLIC KEY" was expected`)
	_, err = Open(t.Context(), Config{Location: fresh, SigningKeyFile: f.publicFile}, nil)
	wantError(t, err, `holds "PUBLIC KEY" where a "PRIVATE KEY" was expected`)
}

func TestBadConfigIsExplained(t *testing.T) {
	check(t, Config{}.Validate())
	for want, config := range map[string]Config{
		"but no location":               {SigningKeyFile: "key"},
		"retentionDays is negative":     {Location: "dir", RetentionDays: -1},
		"retention needs a signing key": {Location: "dir", RetentionDays: 400},
		"https:// is no kind":           {Location: "https://example.com/archive"},
		"names no bucket":               {Location: "s3:///prefix"},
		"holds a user name or password": {Location: "s3://id:hunter2@bucket"},
		"not a valid URL":               {Location: "s3://id:hunter2/x@bucket"},
	} {
		err := config.Validate()
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the password", err)
		}
	}
}
