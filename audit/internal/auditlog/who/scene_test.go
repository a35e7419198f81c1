package who_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testaudit"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

var (
	seed       = flag.Uint64("seed", 1, "of the random edits")
	roundCount = flag.Int("rounds", 6, "of random edits")
	copies     = flag.Int("copies", 8, "of each kind of object at each logging level")
)

// The policy logs each namespace at the level that it is named for.
const policy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [
	{"level": "None", "users": ["admin"]},
	{"level": "RequestResponse", "namespaces": ["requestresponse"]},
	{"level": "Request", "namespaces": ["request"]},
	{"level": "Metadata", "namespaces": ["metadata"]}]}`

const (
	argoCD = "argocd"
	// viewer may do nothing.
	viewer = "viewer"
)

var (
	people = []string{"ann", "bob", "cat"}
	tools  = []string{"kubectl-patch", "kubectl-edit", "k9s"}
)

// kind is what Git has of an object, and the fields that are edited: Git sets the first.
type kind struct {
	manifest string
	fields   []string
}

var kinds = []kind{
	{`{"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"replicas": 9, "selector": {"matchLabels": {"app": "a"}}, "template": {
		"metadata": {"labels": {"app": "a"}}, "spec": {"hostname": "git0", "containers": [{"name": "a", "image": "a:1"}]}}}}`,
		[]string{"spec.template.spec.hostname", "spec.template.spec.subdomain", "spec.template.spec.nodeSelector.disk", "metadata.labels.tier"}},
	{`{"apiVersion": "v1", "kind": "Secret", "data": {"a": "git0"}}`, []string{"data.a", "data.b", "data.c", "metadata.labels.tier"}},
	{`{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "spec": {"a": "git0"}}`, []string{"spec.a", "spec.b", "spec.c.d"}},
}

// scene is a real API server with an audit log, and objects that several users edit.
type scene struct {
	t       *testing.T
	cluster *testcluster.Cluster
	log     string
	clients map[string]dynamic.Interface
	objects []*object
}

type object struct {
	kind
	git, live *unstructured.Unstructured
	// setBy holds who gave each field its present value, and changed each "user path" that ever did.
	setBy   map[string]string
	changed map[string]bool
	story   []string
}

func (o *object) resource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(o.git.GroupVersionKind())
	return resource
}

func (o *object) name() auditlog.Name {
	return auditlog.Name{Group: o.resource().Group, Resource: o.resource().Resource, Namespace: o.git.GetNamespace(), Name: o.git.GetName()}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startScene(t *testing.T) *scene {
	dir, tokens := t.TempDir(), viewer+","+viewer+",0\n"
	for _, user := range append([]string{argoCD}, people...) {
		tokens += fmt.Sprintf("%s,%[1]s,%[1]s,system:masters\n", user)
	}
	s := &scene{t: t, log: filepath.Join(dir, "audit.log"), clients: map[string]dynamic.Interface{}}
	must(t, os.WriteFile(filepath.Join(dir, "policy"), []byte(policy), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte(tokens), 0o600))
	s.cluster = testcluster.New(t, testcluster.Flag{Name: "audit-log-path", Value: s.log},
		testcluster.Flag{Name: "audit-policy-file", Value: filepath.Join(dir, "policy")},
		testcluster.Flag{Name: "token-auth-file", Value: filepath.Join(dir, "tokens")})
	for _, user := range append([]string{argoCD, viewer}, people...) {
		config := rest.AnonymousClientConfig(s.cluster.Config)
		if config.BearerToken, config.UserAgent = user, "kubectl/v1.34.3"; user == argoCD {
			config.UserAgent = "argocd-application-controller/v0.0.0"
		}
		s.clients[user] = dynamic.NewForConfigOrDie(config)
	}
	for _, level := range []string{"requestresponse", "request", "metadata"} {
		must(t, s.cluster.CreateNamespaces(t.Context(), level))
		for i := range *copies * len(kinds) {
			o := &object{kind: kinds[i%len(kinds)], git: &unstructured.Unstructured{}, setBy: map[string]string{}, changed: map[string]bool{}}
			must(t, o.git.UnmarshalJSON([]byte(o.manifest)))
			o.git.SetNamespace(level)
			o.git.SetName(fmt.Sprint("object-", i))
			s.sync(o)
			s.observe(o, argoCD, "sync")
			s.objects = append(s.objects, o)
		}
	}
	return s
}

func (s *scene) client(o *object, user string) dynamic.ResourceInterface {
	return s.clients[user].Resource(o.resource()).Namespace(o.git.GetNamespace())
}

func (s *scene) sync(o *object) {
	_, err := s.client(o, argoCD).Apply(s.t.Context(), o.git.GetName(), o.git, metav1.ApplyOptions{FieldManager: testcluster.ArgoCDManager, Force: true})
	must(s.t, err)
}

// observe reads the object, off the record, and notes what the last request changed.
func (s *scene) observe(o *object, user, what string) {
	live, err := s.cluster.Dynamic.Resource(o.resource()).Namespace(o.git.GetNamespace()).Get(s.t.Context(), o.git.GetName(), metav1.GetOptions{})
	must(s.t, err)
	for _, field := range append([]string{"spec.replicas"}, o.fields...) {
		if path := strings.Split(field, "."); o.live != nil && kube.Get(live.Object, path...) != kube.Get(o.live.Object, path...) {
			o.setBy[field], o.changed[user+" "+field] = user, true
		}
	}
	o.live, o.story = live, append(o.story, fmt.Sprint(time.Now().UTC().Format("04:05.000 "), user, " ", what))
}

func (s *scene) playRound(random *rand.Rand) {
	for _, o := range s.objects {
		if random.IntN(4) > 0 {
			user, what := s.edit(o, random)
			s.observe(o, user, what)
		}
	}
}

// edit makes one random request. There are few values, so that many writes change nothing or bring an old value back.
func (s *scene) edit(o *object, random *rand.Rand) (user, what string) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	ctx, name, user, options := s.t.Context(), o.git.GetName(), pick(people...), metav1.PatchOptions{FieldManager: pick(tools...)}
	patch, patchType, subresources := kube.Content{}, types.MergePatchType, []string(nil)
	set := func(target kube.Content, value any) {
		kube.Set(target, value, strings.Split(pick(o.fields...), ".")...)
	}
	value := pick("one1", "two2", "git0")
	switch what = pick("set", "set", "set", "set two", "remove", "replace", "apply", "dry run", "refused", "sync", "scale or restart"); what {
	case "sync":
		s.sync(o)
		return argoCD, what
	case "replace":
		edited := o.live.DeepCopy()
		set(edited.Object, value)
		_, err := s.client(o, user).Update(ctx, edited, metav1.UpdateOptions{FieldManager: options.FieldManager})
		must(s.t, err)
		return user, what + " with " + options.FieldManager
	case "apply":
		patch = kube.Content{"apiVersion": o.git.GetAPIVersion(), "kind": o.git.GetKind(), "metadata": kube.Content{"name": name}}
		patchType, options = types.ApplyPatchType, metav1.PatchOptions{FieldManager: "kubectl", Force: new(true)}
	case "set two":
		set(patch, pick("one1", "two2"))
	case "dry run":
		options.DryRun = []string{metav1.DryRunAll}
	case "refused":
		user = viewer
	}
	switch {
	case what == "remove":
		set(patch, nil)
	case what != "scale or restart":
		set(patch, value)
	case o.git.GetKind() == "Deployment" && random.IntN(3) > 0:
		patch, subresources, options.FieldManager = kube.Content{"spec": kube.Content{"replicas": random.IntN(3)}}, []string{"scale"}, ""
	default:
		kube.Set(patch, time.Now().String(), "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
		options.FieldManager = "kubectl-rollout"
	}
	body, _ := json.Marshal(patch)
	if _, err := s.client(o, user).Patch(ctx, name, patchType, body, options, subresources...); (err != nil) != (user == viewer) {
		s.t.Fatalf("%s by %s: %v", body, user, err)
	}
	return user, fmt.Sprintf("%s with %s: %s", what, options.FieldManager, body)
}

// finish gives the log, once a last request shows that the server has written all before it.
func (s *scene) finish() []kube.Content {
	_, _ = s.client(s.objects[0], viewer).Get(s.t.Context(), "the-end", metav1.GetOptions{})
	for {
		log, err := os.ReadFile(s.log)
		must(s.t, err)
		if strings.Count(string(log), `"name":"the-end"`) >= 2 && strings.HasSuffix(string(log), "\n") {
			return testaudit.Events(log)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
