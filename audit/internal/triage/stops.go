package triage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/glob"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ScaledToZero is what StopAt says of a workload with no replicas.
const ScaledToZero = "it is scaled to zero"

// stops holds the fields that stop or pause something. The first row that fits has the words.
var stops = []struct {
	kinds, paths string
	when         func(node) bool
	does         string
}{
	{"*", "spec.{replicas,parallelism,maxReplicaCount}", oneOf(int64(0)), ScaledToZero},
	{"{CronJob,Job,CronWorkflow}", "spec.suspend", oneOf(true), "the job is suspended"},
	{"{Deployment,Rollout}", "spec.paused", oneOf(true), "its rollouts are paused"},
	{"*", "spec.{suspend,suspended}", oneOf(true), "it is suspended"},
	{"*", "spec.{pause,paused,pauseReconciliation}", oneOf(true), "its reconciliation is paused"},
	{"*", "spec.managementState", oneOf("Unmanaged"), "its reconciliation is paused"},
	{"*", "spec.{stop,stopped,shutdown,hibernate,hibernated}", oneOf(true), "it is stopped"},
	{"*", "spec.{running,runStrategy,powerState}", oneOf(false, "Halted", "Hibernating"), "it is stopped"},
	{"*", "spec*.behavior.scale{Up,Down}.selectPolicy", oneOf("Disabled"), "autoscaling is switched off"},
}

// StopAt says in plain words what a live value stops or pauses, or gives "".
func StopAt(key kube.Key, path string, live any) string {
	for _, prefix := range []string{"metadata.annotations.", "metadata.labels."} {
		if name, isKey := strings.CutPrefix(path, prefix); isKey && live != nil {
			return stopByKey(strings.ToLower(name), strings.ToLower(fmt.Sprint(live)))
		}
	}
	for _, row := range stops {
		if row.when(node{value: live}) && glob.Match(row.kinds, key.Kind) && glob.Match(row.paths, path) {
			return row.does
		}
	}
	return ""
}

// Each operator has an annotation of its own to pause it, so they are known by their words.
var (
	saysPause     = regexp.MustCompile(`(^|[/_.-])(paused?|suspend(ed)?|(skip|stop|no|disable)[_-]?reconcil\w*|unmanaged)($|[_-])`)
	saysStop      = regexp.MustCompile(`(^|[/_.-])(hibernat\w+|fenced\w*|force-downtime|stopped)$`)
	saysReconcile = regexp.MustCompile(`/(reconcil[\w-]*|actuation|managed|management-?state)$`)
)

func stopByKey(name, value string) string {
	switchedOn := !slices.Contains([]string{"false", "off", "no", "disabled", "none", "[]"}, value)
	switchedOff := slices.Contains([]string{"false", "off", "disabled", "skip", "paused", "unmanaged"}, value)
	reconcilingIsOff := saysReconcile.MatchString(name) && switchedOff
	paused := (saysPause.MatchString(name) && switchedOn) || reconcilingIsOff
	switch {
	case paused && strings.Contains(name, "scal"):
		return "autoscaling is paused"
	case paused:
		return "its reconciliation is paused"
	case saysStop.MatchString(name) && switchedOn:
		return "it is stopped"
	}
	return ""
}
