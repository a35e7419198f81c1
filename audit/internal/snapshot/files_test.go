package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
	"github.com/driftaudit/driftaudit/internal/recording"
)

var (
	testMasker = mask.New([]byte("a key for tests"))
	inCluster  = Destination{Server: localServer}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got %q, want it to say %q", got, want)
	}
}

func assertWhyNot(t testing.TB, cluster *Cluster, key kube.Key, want Presence, wantReason string) {
	t.Helper()
	got, reason := cluster.WhyNot(key)
	if object := cluster.Get(key, ""); got != want || object != nil {
		t.Errorf("%s: presence is %d (%s), want %d; found: %v", key, got, reason, want, object != nil)
	}
	assertContains(t, reason, wantReason)
}

// doc is one YAML document: "apiVersion Kind namespace/name", then further entries.
func doc(identity string, entries ...string) string {
	fields := strings.Fields(identity)
	namespace, name := filepath.Split(fields[2])
	metadata := "name: " + name + ", namespace: '" + strings.TrimSuffix(namespace, "/") + "'"
	if len(entries) > 0 && strings.HasPrefix(entries[0], "+") {
		metadata, entries = metadata+", "+entries[0][1:], entries[1:]
	}
	return "---\napiVersion: " + fields[0] + "\nkind: " + fields[1] + "\nmetadata: {" + metadata + "}\n" + strings.Join(entries, "\n") + "\n"
}

func application(id string, entries ...string) string {
	return doc("argoproj.io/v1alpha1 Application "+id, entries...)
}

func clusterSecret(id, data string) string {
	return doc("v1 Secret "+id, "+labels: {argocd.argoproj.io/secret-type: cluster}", "stringData: {"+data+"}")
}

func crd(plural, group, kind string) string {
	return doc("apiextensions.k8s.io/v1 CustomResourceDefinition "+plural+"."+group,
		"spec: {group: "+group+", scope: Namespaced, names: {kind: "+kind+", plural: "+plural+"}, versions: [",
		" {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}},",
		" {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}")
}

var smallDump = application("argocd/shop") + doc("v1 ConfigMap argocd/argocd-cm")

func openText(text string, options Options) (Source, error) {
	options.Masker = testMasker
	return OpenFiles([]string{"-"}, strings.NewReader(text), options)
}

func mustOpenText(t *testing.T, text string, options Options) (Source, *ControlPlane, *Private) {
	t.Helper()
	source, err := openText(text, options)
	must(t, err)
	plane, private, err := source.ControlPlane(t.Context())
	must(t, err)
	return source, plane, private
}

func TestRecordingIsRead(t *testing.T) {
	unpacked, err := recording.Unpack(recording.ArgoCD3, t.TempDir())
	must(t, err)
	source, err := OpenFiles([]string{unpacked.Snapshot}, nil, Options{Masker: testMasker})
	must(t, err)
	plane, _, err := source.ControlPlane(t.Context())
	must(t, err)
	if len(plane.Applications) != 73 || plane.Namespace != "argocd" || plane.Controller == nil || len(plane.ConfigMaps) != 2 ||
		len(plane.Projects) != 1 || len(plane.Warnings) > 0 || plane.Time.IsZero() || plane.Live {
		t.Errorf("%d Applications in %q at %v, with warnings %q", len(plane.Applications), plane.Namespace, plane.Time, plane.Warnings)
	}
	cluster := source.Cluster(t.Context(), inCluster)
	objects := slices.Collect(cluster.All())
	if len(objects) != 780 || !slices.IsSortedFunc(objects, compareObjects) || cluster.UID == "" || cluster.NoManagedFields {
		t.Errorf("%d objects in the cluster with the UID %q", len(objects), cluster.UID)
	}
	for _, object := range objects {
		if text := string(object.JSON()); strings.Contains(text, "canary-") || strings.Contains(text, "Y2FuYXJ5") {
			t.Errorf("%s holds a Secret's value", object.Key())
		}
	}
	if !slices.Contains(cluster.APIVersions(), "autoscaling/v2/HorizontalPodAutoscaler") || !slices.Contains(cluster.APIVersions(), "data.example.com/v1") {
		t.Errorf("APIVersions() = %v", cluster.APIVersions())
	}
}

func TestWhatADumpTellsOfAMissingObject(t *testing.T) {
	workloads := smallDump + doc("apps/v1 Deployment shop/web")
	withCRDs := workloads + crd("queues", "data.example.com", "Queue")
	deployment := func(namespace string) kube.Key {
		return kube.Key{Group: "apps", Kind: "Deployment", Namespace: namespace, Name: "gone"}
	}
	inShop := func(group, kind string) kube.Key {
		return kube.Key{Group: group, Kind: kind, Namespace: "shop", Name: "gone"}
	}
	for name, c := range map[string]struct {
		dump   string
		key    kube.Key
		want   Presence
		reason string
	}{
		"its kind is there":             {workloads, deployment("shop"), Absent, ""},
		"its kind is not":               {workloads, inShop("", "Service"), Unknown, "holds no services"},
		"its namespace is not":          {workloads, deployment("other"), Unknown, "nothing from the namespace other"},
		"its namespace is empty":        {workloads + doc("v1 Namespace other"), deployment("other"), Absent, ""},
		"its namespace does not exist":  {smallDump + doc("v1 Namespace kube-system"), deployment("other"), Absent, ""},
		"only Argo CD's settings are":   {workloads, inShop("", "ConfigMap"), Unknown, "Argo CD's namespace only"},
		"no CRDs at all":                {workloads, inShop("a.example.com", "A"), Unknown, "does not tell"},
		"its CRD is absent":             {withCRDs, inShop("a.example.com", "A"), NotServed, ""},
		"its CRD is there":              {withCRDs, inShop("data.example.com", "Queue"), Unknown, "holds no queues.data.example.com"},
		"Argo CD's own CRDs are left":   {withCRDs, inShop(argoGroup, "ApplicationSet"), Unknown, "holds no applicationsets"},
		"a well-known aggregated API":   {withCRDs, inShop("route.openshift.io", "Route"), Unknown, "does not tell"},
		"a new kind of a known group":   {withCRDs, inShop("apps", "Novelty"), Unknown, "does not tell"},
		"its group has objects, no CRD": {withCRDs + doc("a.example.com/v1 B shop/b"), inShop("a.example.com", "A"), Unknown, "serves the group"},
		"its group is aggregated": {
			withCRDs + doc("apiregistration.k8s.io/v1 APIService v1.a.example.com", "spec: {group: a.example.com, version: v1}"),
			inShop("a.example.com", "A"), Unknown, "serves the group",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source, plane, _ := mustOpenText(t, c.dump, Options{})
			cluster := source.Cluster(t.Context(), inCluster)
			assertWhyNot(t, cluster, c.key, c.want, c.reason)
			saved, _, _ := mustOpenText(t, written(t, &Snapshot{plane, []*Cluster{cluster}}), Options{})
			assertWhyNot(t, saved.Cluster(t.Context(), inCluster), c.key, c.want, c.reason)
		})
	}
}

func TestADumpIsOnlyArgoCDsOwnCluster(t *testing.T) {
	text := smallDump + clusterSecret("argocd/own", "name: hub, server: 'https://kubernetes.default.svc'") +
		clusterSecret("argocd/edge", "name: edge, server: 'https://edge.example.com/'")
	source, _, _ := mustOpenText(t, text, Options{ClusterContexts: map[string]string{"home": "in-cluster"}})
	own := source.Cluster(t.Context(), inCluster)
	for _, destination := range []Destination{{Name: "hub"}, {Name: "home"}, {Server: localServer + ":443/"}} {
		if source.Cluster(t.Context(), destination) != own || own.Name != "hub" || own.Problem != "" {
			t.Errorf("%v is not the dump's cluster, %s", destination, own.Name)
		}
	}
	edge := source.Cluster(t.Context(), Destination{Name: "edge"})
	if source.Cluster(t.Context(), Destination{Server: "https://edge.example.com"}) != edge {
		t.Error("one cluster is two")
	}
	for destination, want := range map[Destination]string{
		{Name: "edge"}:                     "edge is not in the dump",
		{Server: "https://a.example.com"}:  "https://a.example.com is not in the dump",
		{}:                                 "neither a server nor a name",
		{Server: localServer, Name: "hub"}: "both a server and a name",
	} {
		assertWhyNot(t, source.Cluster(t.Context(), destination), kube.Key{Kind: "ConfigMap", Namespace: "argocd", Name: settingsName}, Unknown, want)
	}
}

func TestDumpWarnings(t *testing.T) {
	managed := "+creationTimestamp: 2030-01-01T00:00:00Z, managedFields: [{manager: a, time: 2030-01-03T00:00:00Z}]"
	_, plane, _ := mustOpenText(t, application("ops/shop", "status: {reconciledAt: 2030-01-02T00:00:00Z}")+doc("v1 Service shop/web", managed), Options{})
	assertContains(t, strings.Join(plane.Warnings, "\n"), "argocd-cm was not found in the namespace ops")
	if len(plane.Warnings) != 1 || !plane.Time.Equal(time.Date(2030, 1, 3, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("warnings %q at %v", plane.Warnings, plane.Time)
	}
	source, plane, _ := mustOpenText(t, smallDump, Options{})
	assertContains(t, strings.Join(plane.Warnings, "\n"), "--show-managed-fields")
	if !source.Cluster(t.Context(), inCluster).NoManagedFields {
		t.Error("NoManagedFields is not set")
	}
}

var twoInstallations = smallDump + doc("v1 ConfigMap second/argocd-cm") + application("second/a") +
	application("team/b", "status: {controllerNamespace: second}") + application("team/c", "status: {controllerNamespace: argocd}")

func TestOneOfSeveralInstallationsIsChosen(t *testing.T) {
	_, plane, _ := mustOpenText(t, twoInstallations, Options{ArgoCDNamespace: "second"})
	if len(plane.Applications) != 2 || plane.Applications[1].Key().Name != "b" || plane.ConfigMaps[settingsName].Key().Namespace != "second" {
		t.Errorf("got %d Applications", len(plane.Applications))
	}
}

func TestDumpsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "no Argo CD Applications",
		doc("v1 Service shop/web"): "no Argo CD Applications",
		twoInstallations:           "namespaces argocd, second: choose one with --argocd-namespace",
		smallDump + doc("v1 ConfigMap argocd/argocd-cm", "data: {a: b}"): "standard input:12: ConfigMap argocd/argocd-cm is also at standard input:7",
		smallDump + doc("v1 Pod a/b", "+creationTimestamp: 01/02/2030"):  `Pod a/b has the time "01/02/2030"`,
		smallDump + "---\nreplicas: 2":                                   "standard input:12: an object needs an apiVersion and a kind",
		smallDump + "---\napiVersion: v1\nkind: Pod":                     "this Pod has no metadata.name",
		`{"apiVersion": "v1", "kind": "Status", "message": "forbidden"}`: "error from the API server, not objects: forbidden",
	} {
		_, err := openText(text, Options{})
		if err == nil || errors.Is(err, ErrNoApplications) != strings.HasPrefix(want, "no Argo") {
			t.Fatalf("%q gave %v", text, err)
		}
		assertContains(t, err.Error(), want)
	}
}

func TestCredentialsStayPrivate(t *testing.T) {
	text := smallDump + application("argocd/private", "spec: {source: {repoURL: 'https://git:canary@git.example.com/a'}}") +
		doc("v1 Secret argocd/repo", "+labels: {argocd.argoproj.io/secret-type: repo-creds}", "data: {password: Y2FuYXJ5}") +
		doc("v1 Secret elsewhere/repo", "+labels: {argocd.argoproj.io/secret-type: repository}", "data: {password: Y2FuYXJ5}")
	source, plane, private := mustOpenText(t, text, Options{})
	if saved := written(t, &Snapshot{plane, []*Cluster{source.Cluster(t.Context(), inCluster)}}); strings.Contains(saved, "canary") || strings.Contains(saved, "Y2FuYXJ5") {
		t.Errorf("the snapshot holds a credential: %s", saved)
	}
	if len(private.Applications) != 1 || len(private.Repositories) != 1 || !private.Repositories[0].Template {
		t.Fatalf("got %+v", private)
	}
	assertContains(t, string(private.Applications[plane.Applications[0].Key()].JSON()), "git:canary@")
	assertContains(t, private.Repositories[0].Data["password"], "canary")
}

func TestAnnotationsThatArgoCDCallsSensitiveAreMasked(t *testing.T) {
	source, _, _ := mustOpenText(t, doc("v1 Secret shop/db", "+annotations: {example.com/seed: canary, example.com/team: shop}")+
		application("argocd/shop")+doc("v1 ConfigMap argocd/argocd-cm", "data: {resource.sensitive.mask.annotations: 'a, example.com/seed'}"), Options{})
	secret := string(source.Cluster(t.Context(), inCluster).Get(keyIn(secretKind, "shop", "db"), "v1").JSON())
	assertContains(t, secret, `"example.com/seed":"masked-`)
	assertContains(t, secret, `"example.com/team":"shop"`)
}

func TestAFolderIsReadWhole(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"apps.YAML":     smallDump,
		"shop/hpa.yml":  smallDump + doc("autoscaling/v2 HorizontalPodAutoscaler shop/web") + doc("autoscaling/v1 HorizontalPodAutoscaler shop/web"),
		"version.json":  `{"clientVersion": {}, "serverVersion": {"gitVersion": "v1.33.1"}}`,
		"README.md":     "notes",
		".hidden/a.yml": "notes",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	source, err := OpenFiles([]string{folder, filepath.Join(folder, "apps.YAML")}, nil, Options{Masker: testMasker})
	must(t, err)
	cluster := source.Cluster(t.Context(), Destination{Name: localName})
	key := kube.Key{Group: "autoscaling", Kind: "HorizontalPodAutoscaler", Namespace: "shop", Name: "web"}
	if count := len(slices.Collect(cluster.All())); count != 3 || cluster.KubeVersion != "v1.33.1" {
		t.Errorf("%d objects of Kubernetes %q", count, cluster.KubeVersion)
	}
	for asked, want := range map[string]string{"v1": "v1", "v2": "v2", "v3": "v2"} {
		if got := cluster.Get(key, asked).Version(); got != want {
			t.Errorf("asked for %s and got %s", asked, got)
		}
	}
	_, err = OpenFiles([]string{t.TempDir()}, nil, Options{Masker: testMasker})
	assertContains(t, err.Error(), "has no file that ends in .yaml")
}

func TestReadManifestsMasks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "proposal.yaml")
	must(t, os.WriteFile(path, []byte(doc("v1 ConfigMap argocd-cm", "data: {password: canary}")), 0o600))
	objects, err := ReadManifests(path, testMasker)
	must(t, err)
	if len(objects) != 1 || !mask.Masked(kube.String(objects[0].Content(), "data", "password")) {
		t.Errorf("got %s", objects[0].JSON())
	}
}
