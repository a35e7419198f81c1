package audit_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"k8s.io/klog/v2"
)

func TestReadingAClusterLeavesTheProgramsKlogAlone(t *testing.T) {
	w := newWorld(t, "klog", false)
	w.deploy("{apiVersion: v1, kind: ConfigMap, metadata: {name: config}}")
	var logged bytes.Buffer
	defer klog.CaptureState().Restore()
	klog.SetSlogLogger(slog.New(slog.NewTextHandler(&logged, nil)))

	w.audit()
	if klog.Info("still heard"); !strings.Contains(logged.String(), "still heard") {
		t.Errorf("after an audit, the program's logger has %q", logged.String())
	}
}
