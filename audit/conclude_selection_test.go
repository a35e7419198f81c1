package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
)

func TestSelectorsLeaveOutWhatConcernsOthers(t *testing.T) {
	r := openRecording(t, recording.ArgoCD3)
	r.editOne(t, "ConfigMap", "argocd-cm", func(content kube.Content) {
		kube.Set(content, "jsonPointers: [spec/paused]", "data", "resource.customizations.ignoreDifferences.apps_Deployment")
		kube.Set(content, "jsonPointers: [spec/paused]", "data", "resource.customizations.ignoreDifferences.example.com_Widget")
	})
	var rules []string
	res := run(t, selecting(r, "wiki"))
	for _, finding := range findingsOf(res, "") {
		rules = append(rules, finding.Summary)
	}
	if text := strings.Join(rules, "\n"); !strings.Contains(text, "apps_Deployment") || strings.Contains(text, "Widget") {
		t.Errorf("the findings of no Application are:\n%s", text)
	}
	if !slices.ContainsFunc(res.Noise, func(noise result.Noise) bool { return noise.Reason == "not-selected" }) {
		t.Error("what was left out is not counted")
	}
}
