package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const expired = `{"kind": "Status", "reason": "Expired", "code": 410, "message": "The provided continue parameter is too old"}`

// behindProxy opens Argo CD's cluster through a proxy that behaves so far.
func behindProxy(t *testing.T) (*liveSource, *Cluster, *proxy) {
	t.Helper()
	proxy := newProxy(t, server(t).Config)
	source, _, _ := setup{config: proxy.config}.open(t)
	live, ok := source.(*liveSource)
	if !ok {
		t.Fatal("the source is not live")
	}
	return live, source.Cluster(t.Context(), inCluster), proxy
}

func TestAFaultEndsInARetryOrAProblem(t *testing.T) {
	const anyPage, laterPages, patience = "/queues", "/queues?continue=", 700 * time.Millisecond
	for name, c := range map[string]struct {
		match    string
		fault    fault
		timeout  time.Duration
		problem  string
		requests int
	}{
		"429 twice":          {match: anyPage, fault: times(2, answer(429, ""))},
		"429 for ever":       {match: anyPage, fault: answer(429, ""), problem: "429 Too Many Requests", requests: maxThrottledAttempts},
		"500 on later pages": {match: laterPages, fault: times(3, answer(500, ""))},
		"500 for ever":       {match: laterPages, fault: answer(500, `{"message": "etcd is down"}`), problem: "500 Internal Server Error: etcd is down", requests: maxAttempts},
		"token expires once": {match: laterPages, fault: times(1, answer(410, expired))},
		"always expired":     {match: anyPage, fault: answer(410, expired), problem: "too old", requests: 1 + maxRestarts},
		"cut once":           {match: laterPages, fault: times(1, halfThen(cut))},
		"always cut":         {match: anyPage, fault: halfThen(cut), problem: "cut short", requests: maxAttempts},
		"hangs":              {match: anyPage, fault: hang, timeout: patience, problem: "no answer within", requests: maxTimedOutAttempts},
		"hangs halfway":      {match: anyPage, fault: halfThen(hang), timeout: patience, problem: "no answer within", requests: maxTimedOutAttempts},
		"forbidden":          {match: anyPage, fault: answer(403, ""), problem: "403 Forbidden", requests: 1},
		"CRD just removed":   {match: anyPage, fault: answer(404, ""), problem: "404 Not Found", requests: 1},
		"a login page":       {match: anyPage, fault: answer(200, "<html>"), problem: "not the API server's", requests: maxAttempts},
		"an empty answer":    {match: anyPage, fault: answer(200, "{}"), problem: "no list of queues", requests: maxAttempts},
		"a redirect":         {match: anyPage, fault: answer(302, "", "Location", "/queues/elsewhere"), problem: "302 Found", requests: 1},
		"one page for ever":  {match: anyPage, fault: answer(200, `{"items": [], "metadata": {"continue": "a"}}`), problem: "same page", requests: 2},
	} {
		t.Run(name, func(t *testing.T) {
			source, cluster, proxy := behindProxy(t)
			source.List(t.Context(), cluster, whole(configMapKind))
			source.own.tuning.pageSize = 10
			if c.timeout > 0 {
				source.own.tuning.timeout = c.timeout
			}
			proxy.misbehave(c.match, c.fault)
			source.List(t.Context(), cluster, whole(queueKind))
			assertWhyNot(t, cluster, keyIn(configMapKind, "shop", "gone"), Absent, "")
			if c.problem == "" {
				if l := cluster.listing(queueKind); l.Problem != "" || l.Count != queueCount || l.variants != nil {
					t.Errorf("%d Queues, %d twice, and the problem %q", l.Count, len(l.variants), l.Problem)
				}
				return
			}
			assertWhyNot(t, cluster, keyIn(queueKind, "shop", "q00"), Unknown, c.problem)
			if got := proxy.count(c.match); got != c.requests {
				t.Errorf("asked %d times, want %d", got, c.requests)
			}
		})
	}
}

func TestRetryAfterIsHeededWithinBounds(t *testing.T) {
	source, cluster, proxy := behindProxy(t)
	source.own.tuning.longestWait = 300 * time.Millisecond
	proxy.misbehave("/queues", times(1, answer(429, "", "Retry-After", "86400")))
	started := time.Now()
	source.List(t.Context(), cluster, whole(queueKind))
	if waited := time.Since(started); waited < source.own.tuning.longestWait || cluster.Kind(queueKind).Count != queueCount {
		t.Errorf("waited %v, and got %+v", waited, cluster.Kind(queueKind))
	}
}

func TestOneVersionThatFailsLeavesTheOther(t *testing.T) {
	source, cluster, proxy := behindProxy(t)
	proxy.misbehave("/v1beta1/queues", answer(500, `{"message": "conversion webhook failed"}`))
	source.List(t.Context(), cluster, Plan{Full: map[schema.GroupKind][]string{queueKind: {"v1", "v1beta1"}}})
	if queue := cluster.Get(keyIn(queueKind, "shop", "q00"), "v1beta1"); queue == nil || queue.Version() != "v1" {
		t.Errorf("got %+v", queue)
	}
}

func TestAServerThatDiesIsNotAskedForEveryKind(t *testing.T) {
	source, cluster, proxy := behindProxy(t)
	proxy.misbehave("", answer(503, ""))
	source.List(t.Context(), cluster, Plan{Rest: true})
	for _, kind := range cluster.Kinds() {
		if !isShortLived(kind.GroupKind) {
			assertContains(t, kind.Problem, "503 Service Unavailable")
		}
	}
	if got := proxy.count(""); got > 2*kindsAtOnce*maxAttempts {
		t.Errorf("asked %d times", got)
	}
}

func TestAStoppedRunKeepsWhatItRead(t *testing.T) {
	source, cluster, proxy := behindProxy(t)
	source.List(t.Context(), cluster, whole(configMapKind))
	ctx, stop := context.WithCancelCause(t.Context())
	proxy.misbehave("", func(w http.ResponseWriter, r *http.Request, next http.Handler, earlier int) {
		stop(errors.New("terminated"))
		hang(w, r, next, earlier)
	})
	source.List(ctx, cluster, Plan{Full: whole(queueKind).Full, Rest: true})
	assertWhyNot(t, cluster, keyIn(configMapKind, "shop", "gone"), Absent, "")
	assertWhyNot(t, cluster, keyIn(queueKind, "shop", "q00"), Unknown, "the run was stopped: terminated")
	assertWhyNot(t, cluster, keyIn(secretKind, "shop", "db"), Unknown, "the run was stopped: terminated")
}

func TestFaultsInDiscoveryAndSettings(t *testing.T) {
	proxy := newProxy(t, server(t).Config)
	for name, c := range map[string]struct {
		fault   fault
		problem string
	}{"passing": {times(2, answer(500, "")), ""}, "lasting": {answer(500, ""), "cannot read the cluster in-cluster"}} {
		t.Run(name, func(t *testing.T) {
			proxy.misbehave("", nil)
			source, _, _ := setup{config: proxy.config}.open(t)
			proxy.misbehave("/apis", c.fault)
			assertContains(t, source.Cluster(t.Context(), inCluster).Problem, c.problem)
		})
	}
	proxy.misbehave("argocd-cmd-params-cm", answer(500, ""))
	_, _, err := setup{config: proxy.config}.source(t).ControlPlane(t.Context())
	assertContains(t, fmt.Sprint(err), "cannot list configmaps")
}

func TestABrokenAggregatedAPIIsAGapOfItsOwn(t *testing.T) {
	const group = "broken.example.com"
	// The Service does not exist, so the server has nowhere to connect to.
	apply(t, server(t), doc("apiregistration.k8s.io/v1 APIService v1."+group, "spec: {group: "+group+", version: v1, "+
		"groupPriorityMinimum: 100, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: shop, name: absent}}"))
	defer func() { must(t, server(t).Delete(t.Context(), keyIn(apiServiceKind, "", "v1."+group))) }()
	key := kube.Key{Group: group, Kind: "A", Name: "a"}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		source, cluster, _ := behindProxy(t)
		if _, reason := cluster.WhyNot(key); strings.Contains(reason, group) || time.Now().After(deadline) {
			source.List(t.Context(), cluster, whole(queueKind))
			assertWhyNot(t, cluster, key, Unknown, "does not answer discovery")
			assertWhyNot(t, cluster, keyIn(queueKind, "shop", "gone"), Absent, "")
			return
		}
	}
}
