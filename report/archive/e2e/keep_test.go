package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/textfile"
	"github.com/driftaudit/driftaudit/report/archive"
)

var keepAs = flag.String("keep-archive", "", "write an archive into testdata/`NAME`, which must not exist: do so when a stored format changes")

var (
	keptStart = time.Date(2026, time.December, 26, 6, 0, 4, 0, time.UTC)
	// few are the Applications of a kept archive. Each deploys to the namespace of its name.
	few = []string{"ledger", "mailer", "storefront"}
)

// gatherFew audits a recording that is cut down to a few Applications.
func gatherFew(t *testing.T) *audit.Inputs {
	t.Helper()
	recorded, err := recording.Unpack(recording.ArgoCD3, t.TempDir())
	check(t, err)
	dump, err := textfile.ReadFile(recorded.Snapshot)
	check(t, err)
	var list struct {
		APIVersion string            `json:"apiVersion"`
		Kind       string            `json:"kind"`
		Items      []json.RawMessage `json:"items"`
	}
	check(t, json.Unmarshal(dump, &list))
	list.Items = slices.DeleteFunc(list.Items, func(item json.RawMessage) bool {
		var object struct {
			Kind     string
			Metadata struct{ Name, Namespace string }
		}
		check(t, json.Unmarshal(item, &object))
		name, namespace := object.Metadata.Name, object.Metadata.Namespace
		if object.Kind == "Application" {
			return namespace != "argocd" || !slices.Contains(few, name)
		}
		return namespace != "argocd" && !slices.Contains(few, namespace) && (object.Kind != "Namespace" || !slices.Contains(few, name))
	})
	dump, err = json.Marshal(list)
	check(t, err)
	snapshot := filepath.Join(t.TempDir(), "few.json")
	check(t, os.WriteFile(snapshot, dump, 0o600))
	return gather(t, snapshot, recorded.Sources)
}

// TestKeepAnArchive writes one of every document: a run that retention removed, a failed one, and one that was mailed.
func TestKeepAnArchive(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "archive")
	if *keepAs != "" {
		dir = filepath.Join("testdata", *keepAs)
	}
	check(t, os.Mkdir(dir, 0o755))
	key := filepath.Join(t.TempDir(), "key")
	_, err := archive.GenerateKey(key, filepath.Join(dir, "key.pub"))
	check(t, err)
	kept, err := archive.Open(t.Context(), archive.Config{Location: dir, SigningKeyFile: key, RetentionDays: 5}, nil)
	check(t, err)

	inputs := gatherFew(t)
	first := addRun(t, kept, inputs, keptStart).Result
	failedAt, lastAt := keptStart.AddDate(0, 0, 9), keptStart.AddDate(0, 0, 10)
	_, err = kept.Add(t.Context(), archive.Entry{Failure: errors.New("the cluster did not answer"), Started: failedAt, Finished: failedAt, ToolVersion: "test"})
	check(t, err)
	send(t, addRun(t, kept, inputs, lastAt, result.Waiver{
		ID: first.Findings[0].ID, Fields: []string{"*"}, Severity: result.Critical,
		Reason: "Until the migration ends", Approver: "platform-lead@example.com", Expires: first.Run.Time.AddDate(0, 1, 0),
	}))
	if removed, err := kept.Prune(t.Context(), lastAt); err != nil || !slices.Equal(removed, []int{1}) {
		t.Errorf("retention removed %v: %v", removed, err)
	}
}
