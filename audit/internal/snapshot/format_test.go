package snapshot

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

func written(t testing.TB, s *Snapshot) string {
	t.Helper()
	var out strings.Builder
	must(t, Write(&out, s))
	return out.String()
}

// version1 is never to be edited or regenerated: every release must read it.
func version1(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/version-1.json")
	must(t, err)
	return string(text)
}

func TestVersion1IsRead(t *testing.T) {
	asYAML, err := yaml.JSONToYAML([]byte(version1(t)))
	must(t, err)
	for _, text := range []string{version1(t), string(asYAML)} {
		source, plane, _ := mustOpenText(t, text, Options{})
		if plane.Live || plane.Time.Year() != 2026 || len(plane.Applications) != 1 || len(plane.Projects) != 1 || plane.Controller == nil ||
			plane.ConfigMaps[settingsName] == nil || len(plane.Warnings) != 1 {
			t.Errorf("got %+v", plane)
		}
		own := source.Cluster(t.Context(), Destination{Name: localName})
		if own != source.Cluster(t.Context(), inCluster) || own.KubeVersion != "v1.34.3" || own.Kind(secretKind).Count != 1 {
			t.Errorf("got %+v", own)
		}
		inShop := func(group, kind, name string) kube.Key {
			return kube.Key{Group: group, Kind: kind, Namespace: "shop", Name: name}
		}
		secret := kube.Content{"kind": "Secret", "stringData": kube.Content{"password": "example"}}
		testMasker.Object(secret)
		assertContains(t, string(own.Get(inShop("", "Secret", "db"), "v1").JSON()), kube.String(secret, "data", "password"))
		assertContains(t, own.Get(inShop("autoscaling", "HorizontalPodAutoscaler", "web"), "v1").Version(), "v1")
		assertWhyNot(t, own, inShop("", "Secret", "gone"), Absent, "")
		assertWhyNot(t, own, kube.Key{Kind: "Secret", Namespace: "other", Name: "db"}, Unknown, "only in the namespaces shop")
		assertWhyNot(t, own, inShop("", "Pod", "web"), Unknown, "holds no list of pods")
		assertWhyNot(t, own, inShop("batch", "Job", "web"), Unknown, "403 Forbidden")
		assertWhyNot(t, own, inShop("broken.example.com", "A", "web"), Unknown, "does not answer")
		assertWhyNot(t, own, inShop("absent.example.com", "A", "web"), NotServed, "")
		assertContains(t, source.Cluster(t.Context(), Destination{Name: "edge"}).Problem, "connection refused")
		assertContains(t, source.Cluster(t.Context(), Destination{Name: "other"}).Problem, "other is not in the snapshot")

		source.List(t.Context(), own, Plan{Full: map[schema.GroupKind][]string{{Kind: "Service"}: nil}})
		assertWhyNot(t, own, inShop("", "Service", "web"), Unknown, "only the metadata of services")
	}
}

func TestDecodeReadsExactlyWhatWasWritten(t *testing.T) {
	decoder := json.NewDecoder(strings.NewReader(version1(t) + `"next"`))
	decoded, err := Decode(decoder)
	must(t, err)
	if again := written(t, decoded); again != version1(t) {
		t.Errorf("written again, it is\n%s", again)
	}
	if next, err := decoder.Token(); next != "next" {
		t.Errorf("after it came %v, %v", next, err)
	}
}

func TestAnotherMaskKeyIsAWarning(t *testing.T) {
	source, err := OpenFiles([]string{"testdata/version-1.json"}, nil, Options{Masker: mask.New(nil)})
	must(t, err)
	plane, _, err := source.ControlPlane(t.Context())
	must(t, err)
	assertContains(t, strings.Join(plane.Warnings, "\n"), "masked with another key ("+testMasker.KeyID()+")")
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	whole := version1(t)
	lines := strings.SplitAfter(whole, "\n")
	without := func(line int) string { return strings.Join(lines[:line], "") + strings.Join(lines[line+1:], "") }
	for text, want := range map[string]string{
		whole[:len(whole)/2]: "cut short",
		without(1):           "",
		without(3):           "announces 4 objects, and 3 follow",
		strings.Replace(whole, `"clusters":2`, `"clusters":3`, 1):   "announces 3 clusters, and has 2",
		strings.ReplaceAll(whole, formatVersion, formatGroup+"/v2"): "upgrade driftaudit",
	} {
		_, openErr := openText(text, Options{})
		_, decodeErr := Decode(json.NewDecoder(strings.NewReader(text)))
		if openErr == nil || decodeErr == nil || !strings.Contains(openErr.Error(), want) || !strings.Contains(decodeErr.Error(), want) {
			t.Errorf("got %v and %v, want %q", openErr, decodeErr, want)
		}
	}
	for _, text := range []string{whole + whole, `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}` + whole} {
		if _, err := openText(text, Options{}); err == nil || !strings.Contains(err.Error(), "alone") {
			t.Errorf("a snapshot with more gave %v", err)
		}
	}
}

// FuzzOpenFiles checks that whatever opens can be asked about, saved and opened again.
func FuzzOpenFiles(f *testing.F) {
	f.Add(version1(f))
	f.Add(twoInstallations)
	f.Add(smallDump + crd("queues", "data.example.com", "Queue") + clusterSecret("argocd/a", "server: 'https://a'"))
	f.Fuzz(func(t *testing.T, text string) {
		source, err := openText(text, Options{})
		if err != nil {
			return
		}
		plane, _, err := source.ControlPlane(t.Context())
		must(t, err)
		cluster := source.Cluster(t.Context(), inCluster)
		for object := range cluster.All() {
			if cluster.Get(object.Key(), object.Version()) == nil {
				t.Errorf("%s is listed and not found", object.Key())
			}
		}
		_, err = openText(written(t, &Snapshot{plane, []*Cluster{cluster}}), Options{})
		must(t, err)
	})
}
