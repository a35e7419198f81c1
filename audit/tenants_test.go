package audit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const workerArgument = "serve-as-worker"

// serveIfWorker never returns in a process that was started as a worker.
func serveIfWorker() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		if gitsource.ServeWorker(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// tenancy is a recording to which made-up teams are added, with a repository of their own.
type tenancy struct {
	*recorded
	t          *testing.T
	repository *testgit.Repository
	cache      string
}

func newTenancy(t *testing.T) *tenancy {
	t.Helper()
	r := openRecording(t, recording.ArgoCD3)
	return &tenancy{r, t, testgit.Init(t, filepath.Join(r.Sources, "tenants.git")), t.TempDir()}
}

// with gives the options for the recording and these objects.
func (e *tenancy) with(objects ...kube.Content) audit.Options {
	e.t.Helper()
	self, err := os.Executable()
	must(e.t, err)
	options := e.options()
	options.Git.WorkerCommand, options.Git.CacheDir = []string{self, workerArgument}, e.cache
	if len(objects) > 0 {
		options.Access.Snapshots = append(options.Access.Snapshots, writeJSON(e.t, kube.Content{"apiVersion": "v1", "kind": "List", "items": objects}))
	}
	return options
}

// only is with, for an audit of the added Applications alone.
func (e *tenancy) only(objects ...kube.Content) audit.Options {
	options := e.with(objects...)
	options.Policy.Select.Applications = []string{"tenant-*"}
	return options
}

// edited is one object as Git has it, and as kubectl has left it.
type edited struct{ git, live kube.Content }

// tenant gives an Application, its namespace and its live objects. The Application comes first.
func (e *tenancy) tenant(name string, expressions []string, objects ...edited) []kube.Content {
	e.t.Helper()
	name = "tenant-" + name
	files, all := testgit.Files{}, []kube.Content{nil, {"apiVersion": "v1", "kind": "Namespace", "metadata": kube.Content{"name": name}}}
	for i, object := range objects {
		key, _ := kube.KeyOf(object.git)
		files[fmt.Sprintf("%s/%d.json", name, i)] = toJSON(e.t, object.git)
		placed := func(content kube.Content) kube.Content {
			content = clone(e.t, content)
			kube.Set(content, name, "metadata", "namespace")
			kube.Set(content, fmt.Sprintf("%s:%s/%s:%[1]s/%[4]s", name, key.Group, key.Kind, key.Name), "metadata", "annotations", kube.ArgoCDPrefix+"tracking-id")
			return content
		}
		live := placed(object.live)
		kube.Set(live, toJSON(e.t, placed(object.git)), "metadata", "annotations", kube.LastAppliedAnnotation)
		owned := kube.Content{"f:data": ownedFields(live["data"]), "f:spec": ownedFields(live["spec"])}
		kube.Set(live, []any{kube.Content{"manager": "kubectl-edit", "operation": "Update", "fieldsV1": owned}}, "metadata", "managedFields")
		all = append(all, live)
	}
	e.repository.Commit("Add "+name, files)
	spec := kube.Content{
		"project":     "default",
		"source":      kube.Content{"repoURL": e.Origin + "tenants.git", "path": name, "targetRevision": "main"},
		"destination": kube.Content{"name": "in-cluster", "namespace": name},
	}
	if expressions != nil {
		spec["ignoreDifferences"] = []any{kube.Content{"group": "*", "kind": "*", "jqPathExpressions": expressions}}
	}
	all[0] = kube.Content{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": kube.Content{"name": name, "namespace": "argocd"}, "spec": spec}
	return all
}

func ownedFields(node any) kube.Content {
	owned := kube.Content{}
	for name, child := range kube.Map(node) {
		owned["f:"+name] = ownedFields(child)
	}
	return owned
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	must(t, err)
	return string(encoded)
}

func clone(t *testing.T, content kube.Content) kube.Content {
	t.Helper()
	copied, err := kube.Decode([]byte(toJSON(t, content)))
	must(t, err)
	return copied
}

// configMapOf takes keys and values in turn.
func configMapOf(name string, data ...string) kube.Content {
	entries := kube.Content{}
	for pair := range slices.Chunk(data, 2) {
		entries[pair[0]] = pair[1]
	}
	return kube.Content{"apiVersion": "v1", "kind": "ConfigMap", "metadata": kube.Content{"name": name}, "data": entries}
}

func unchanged(content kube.Content) edited { return edited{content, maps.Clone(content)} }

// allowing is a NetworkPolicy with so many CIDRs.
func allowing(first, count int) kube.Content {
	var peers []any
	for i := first; i < first+count; i++ {
		peers = append(peers, kube.Content{"ipBlock": kube.Content{"cidr": fmt.Sprintf("10.%d.%d.0/24", i/250, i%250)}})
	}
	return kube.Content{
		"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": kube.Content{"name": "allow"},
		"spec": kube.Content{"podSelector": kube.Content{}, "policyTypes": []any{"Ingress"}, "ingress": []any{kube.Content{"from": peers}}},
	}
}

func TestALongListThatIsReplacedIsOneFinding(t *testing.T) {
	e := newTenancy(t)
	findings := findingsOf(run(t, e.only(e.tenant("a", nil, edited{allowing(0, 3000), allowing(5000, 3000)})...)), "argocd/tenant-a")
	if len(findings) != 1 || len(findings[0].Fields) != 3000 || !strings.Contains(findings[0].Summary, "and 2998 more") || len(toJSON(t, findings[0].Fix)) > 2000 {
		t.Errorf("findings: %.2000s", toJSON(t, findings))
	}
}

func TestOfALongTextOnlyTheLinesThatDifferAreShown(t *testing.T) {
	const file = "open sesame\nlisten %d\nabracadabra\n"
	script := func(port int) kube.Content {
		return kube.Content{"apiVersion": "v1", "kind": "Pod", "metadata": kube.Content{"name": "p"}, "spec": kube.Content{
			"containers": []any{kube.Content{"name": "a", "image": "a:1", "args": []any{"-c", fmt.Sprintf(file, port)}}},
		}}
	}
	e := newTenancy(t)
	objects := []edited{{configMapOf("c", "conf", fmt.Sprintf(file, 80)), configMapOf("c", "conf", fmt.Sprintf(file, 81))}, {script(80), script(81)}}
	res := run(t, e.only(slices.Concat(e.tenant("shown", nil, objects...), e.tenant("ignored", []string{".data, .spec"}, objects...))...))
	written := toJSON(t, res)
	if strings.Contains(written, "sesame") || strings.Contains(written, "abracadabra") || strings.Count(written, `"live":"… 1 equal line …\nlisten 81\n… 1 equal line …\n"`) != 4 {
		t.Errorf("findings: %s", toJSON(t, res.Findings))
	}
}
