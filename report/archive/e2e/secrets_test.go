package e2e

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
	"github.com/driftaudit/driftaudit/internal/textfile"
	"github.com/driftaudit/driftaudit/report/archive"
	"github.com/driftaudit/driftaudit/report/mail"
)

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)
	// planted matches the values that the recordings gave their Secrets, also those that only Git has.
	planted = regexp.MustCompile(`canary-[a-z]+-value`)
)

// layers gives data and all that is packed or encoded in it: gzip, zip and base64, to any depth.
func layers(t *testing.T, data []byte) [][]byte {
	t.Helper()
	var inner [][]byte
	if unpacked, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		content, err := io.ReadAll(unpacked)
		check(t, err)
		inner = append(inner, content)
	} else if zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		inner = filesIn(t, zipped)
	} else {
		for _, run := range base64Run.FindAll(data, -1) {
			// A run may begin with letters of something else, such as the n of \n.
			for skip := range 4 {
				decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run[skip:])
				inner = append(inner, decoded)
			}
		}
	}
	all := [][]byte{data}
	for _, content := range inner {
		all = append(all, layers(t, content)...)
	}
	return all
}

func filesIn(t *testing.T, folder fs.FS) (contents [][]byte) {
	t.Helper()
	check(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		contents = append(contents, content)
		return err
	}))
	return contents
}

func secretValues(t *testing.T, snapshot string) (values []string) {
	t.Helper()
	dump, err := textfile.ReadFile(snapshot)
	check(t, err)
	var list struct {
		Items []struct {
			Kind string
			Data json.RawMessage
		}
	}
	check(t, json.Unmarshal(dump, &list))
	for _, object := range list.Items {
		var data map[string][]byte
		if object.Kind == "Secret" && object.Data != nil {
			check(t, json.Unmarshal(object.Data, &data))
		}
		for _, value := range data {
			values = append(values, string(value))
		}
	}
	return values
}

// leaks gives the secret values that are anywhere in the files.
func leaks(t *testing.T, values []string, files ...[]byte) (found []string) {
	t.Helper()
	for _, file := range files {
		everything := bytes.Join(layers(t, file), []byte{0})
		found = append(found, planted.FindAllString(string(everything), -1)...)
		for _, value := range values {
			if bytes.Contains(everything, []byte(value)) {
				found = append(found, value)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestNoSecretValueIsInAnArchiveOrAMail(t *testing.T) {
	for _, name := range []string{recording.ArgoCD2, recording.ArgoCD3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recorded, err := recording.Unpack(name, t.TempDir())
			check(t, err)
			values := secretValues(t, recorded.Snapshot)
			dump, err := os.ReadFile(recorded.Snapshot)
			check(t, err)
			if found := leaks(t, values, dump); len(found) < 9 {
				t.Fatalf("in the recording itself, the search finds only %q", found)
			}

			evidence, err := archive.Open(t.Context(), archive.Config{Location: t.TempDir()}, nil)
			check(t, err)
			run := addRun(t, evidence, gather(t, recorded.Snapshot, recorded.Sources), time.Now())
			var teams []string
			for _, finding := range run.Result.Findings {
				if finding.Resource != nil && finding.Resource.Kind == "Secret" {
					teams = append(teams, finding.Team)
				}
			}
			if len(teams) == 0 {
				t.Fatal("no finding is about a Secret")
			}
			var index bytes.Buffer
			messages := send(t, run, mail.Route{Name: "owners", To: []string{"owners@example.com"}, Teams: teams})
			check(t, evidence.WriteIndex(t.Context(), &index, archive.IndexOptions{}))

			files := append(filesIn(t, os.DirFS(evidence.Location())), index.Bytes())
			for _, message := range messages {
				files = append(files, []byte(message.Subject+message.Text+message.HTML))
				for _, attachment := range message.Attachments {
					files = append(files, attachment)
				}
			}
			// Five in the run's folder, the chain's manifest, two receipts, the index, and two mails with three attachments.
			if len(files) != 17 {
				t.Errorf("%d files were searched", len(files))
			}
			if found := leaks(t, append(values, testsmtp.Password), files...); len(found) > 0 {
				t.Errorf("these leaked: %q", found)
			}
		})
	}
}
