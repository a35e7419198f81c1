package audit_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func TestHidingValuesChangesNoAlarm(t *testing.T) {
	t.Parallel()
	for _, name := range []string{recording.ArgoCD3, fieldReports} {
		options := openRecording(t, name).options()
		options.HideValues = true
		if diff := cmp.Diff(alarms(auditOf(t, name).Findings), alarms(run(t, options).Findings)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestASnapshotWithHiddenValuesIsAuditedSoAndNeedsItsKey(t *testing.T) {
	t.Parallel()
	const planted = "an-innocent-looking-value"
	r := openRecording(t, recording.ArgoCD3)
	r.edit(t, func(key kube.Key, content kube.Content) bool {
		if key.Kind == "Namespace" && key.Name == "kube-system" {
			kube.Set(content, planted, "metadata", "annotations", "note")
		}
		return true
	})
	options := r.options()
	options.HideValues = true
	var saved bytes.Buffer
	must(t, audit.Snapshot(t.Context(), options, &saved))
	if strings.Contains(saved.String(), planted) {
		t.Error("the snapshot shows an annotation")
	}

	options.HideValues, options.Access.Snapshots = false, []string{filepath.Join(t.TempDir(), "saved.json")}
	must(t, os.WriteFile(options.Access.Snapshots[0], saved.Bytes(), 0o600))
	// An Application whose Helm values are hidden cannot be rendered from the snapshot, and is partial.
	res := run(t, options)
	compared := 0
	for _, app := range res.Applications {
		if app.Coverage == result.Audited {
			compared++
			assertAlarms(t, findingsOf(res, app.ID), alarms(findingsOf(auditOf(t, recording.ArgoCD3), app.ID))...)
		}
	}
	if compared < len(res.Applications)/2 {
		t.Errorf("only %d Applications were audited", compared)
	}
	options.MaskKey = nil
	if _, err := audit.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "--mask-key") {
		t.Errorf("without the key: %v", err)
	}
}
