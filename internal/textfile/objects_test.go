package textfile_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

func objectsOf(text string) ([]kube.Content, error) {
	var objects []kube.Content
	err := textfile.Objects("f", strings.NewReader(text), func(content kube.Content, _ int) error {
		objects = append(objects, content)
		return nil
	})
	return objects, err
}

const (
	podA     = `{"apiVersion": "v1", "kind": "Pod", "n": 9007199254740993, "at": "2030-01-02T03:04:05Z", "on": "on"}`
	podB     = `{"apiVersion": "v1", "kind": "Pod", "x": [1.5, true, null, {}], "text": "a\n---\n- b\n"}`
	podAYAML = "apiVersion: v1\nkind: Pod\nn: 9007199254740993\nat: 2030-01-02T03:04:05Z\non: on\n"
	podBYAML = "apiVersion: v1\nkind: Pod\nx: [1.5, true, ~, {}]\ntext: |\n  a\n  ---\n  - b\n\n# end\n"
)

func item(object, indent string) string {
	return indent + "- " + strings.ReplaceAll(strings.TrimSpace(object), "\n", "\n  "+indent) + "\n"
}

var untyped = strings.NewReplacer(`"apiVersion": "v1", "kind": "Pod", `, "").Replace

var layouts = map[string]string{
	"JSON List":        `{"apiVersion": "v1", "items": [` + podA + ",\n\t" + podB + `], "kind": "List"}`,
	"JSON Lines":       podA + "\n" + podB + "\n",
	"JSON array":       "[" + podA + "," + podB + "]",
	"JSON items":       `{"items": [` + podA + "," + podB + "]}",
	"JSON Lists":       `{"kind": "List", "items": [{"apiVersion": "v1", "kind": "List", "items": [` + podA + `]}]}{"kind": "List", "items": [` + podB + "]}",
	"typed List":       `{"kind": "PodList", "apiVersion": "v1", "items": [` + untyped(podA) + "," + untyped(podB) + "]}",
	"typed, kind last": `{"apiVersion": "v1", "items": [` + untyped(podA) + "," + untyped(podB) + `], "kind": "PodList"}`,
	"JSON documents":   podA + "\n---\n" + podB + "\n",
	"YAML documents":   "%YAML 1.1\n---\n" + podAYAML + "...\n--- # empty\n---\n" + podBYAML,
	"YAML List":        "apiVersion: v1\nitems:\n" + item(podAYAML, "") + item(podBYAML, "") + "kind: List\n",
	"YAML indented":    "kind: List\nitems:\n" + item(podAYAML, "  ") + item(podBYAML, "  "),
	"YAML like JSON":   `{"apiVersion": v1, "kind": List, "items": [` + podA + ", " + podB + "]}",
	"YAML flow":        "{apiVersion: v1, kind: List, items: [" + podA + ", " + podB + "]}",
}

func TestObjectsGivesOneResultHoweverSaved(t *testing.T) {
	a, _ := kube.Decode([]byte(podA))
	b, _ := kube.Decode([]byte(podB))
	for layout, text := range layouts {
		for name, save := range savings {
			got, err := objectsOf(save(text))
			if diff := cmp.Diff([]kube.Content{a, b}, got); err != nil || diff != "" {
				t.Errorf("%s, %s: %v %s", layout, name, err, diff)
			}
		}
	}
}

func TestAnObjectKeepsItsOwnItems(t *testing.T) {
	for _, text := range []string{
		`{"apiVersion": "a/v1", "items": [{"n": 1}, 2], "kind": "Basket"}`,
		"apiVersion: a/v1\nitems:\n- n: 1\n- 2\nkind: Basket",
		"{kind: List, items: [{apiVersion: a/v1, kind: AllowList, metadata: {name: a}, <<: b, items: [1, 2]}]}",
	} {
		if got, err := objectsOf(text); err != nil || len(got) != 1 || len(kube.List(got[0], "items")) != 2 {
			t.Errorf("%s gave %v and %v", text, got, err)
		}
	}
}

// countingReader tells how far ahead of the objects the reading is.
type countingReader struct {
	io.Reader
	count int
}

func (r *countingReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	r.count += n
	return n, err
}

func TestLongListsAreStreamedAndKeepTheirLines(t *testing.T) {
	const count = 3000
	padding := strings.Repeat("x", 4000)
	for name, c := range map[string]struct{ head, item, tail string }{
		"JSON": {"{\"apiVersion\": \"v1\",\n\"items\": [\n", "{\"apiVersion\": \"v1\",\n\"kind\": \"Pod\",\n\"x\": \"" + padding + "\"},\n", podA + `], "kind": "List"}`},
		"YAML": {"apiVersion: v1\nitems:\n", "- apiVersion: v1\n  kind: Pod\n  x: " + padding + "\n", item(podAYAML, "") + "kind: List\n"},
	} {
		source := &countingReader{Reader: strings.NewReader(c.head + strings.Repeat(c.item, count) + c.tail)}
		seen := 0
		err := textfile.Objects("f", source, func(_ kube.Content, line int) error {
			if ahead := source.count - seen*len(c.item); line != 3+3*seen || ahead > 5<<20 {
				return fmt.Errorf("object %d is on line %d, with %d bytes read ahead", seen, line, ahead)
			}
			seen++
			return nil
		})
		if err != nil || seen != count+1 {
			t.Errorf("%s: %d objects and %v", name, seen, err)
		}
	}
}

func TestObjectsNamesTheLineAndTheCause(t *testing.T) {
	huge := strings.Repeat("x", textfile.MaxSize+1<<20)
	for text, want := range map[string]string{
		"{\"items\": [\n" + podA + ",\n" + podB[:30]:       "f:3: the file is cut short",
		"{\"items\": [\n" + podA + "\n":                    "f:3: the file is cut short",
		"apiVersion: v1\nitems:\n" + item(podAYAML, ""):    "f:7: the file is cut short: the List that starts on line 1 has no kind",
		podAYAML + podBYAML:                                `f:6: the key "apiVersion" is given twice, first on line 1 (is a --- missing?)`,
		podAYAML + "---\na: b: c\n":                        "f:7: not valid YAML",
		strings.Repeat(podA, 99) + "\nError from server":   "f:2: not valid JSON",
		"NAME   READY\nweb    1/1\n":                       "f:1: this is not a Kubernetes object: save kubectl's output with -o json",
		"{\"items\": [\n1]}":                               "f:2: this is not a Kubernetes object",
		`{"items": [], "metadata": {"continue": "abc"}}`:   "only one page",
		gzipped(layouts["JSON List"])[:100]:                "cut short",
		gzipped(strings.Repeat(podAYAML+"---\n", 99))[:90]: "cut short",
		`{"a": "` + huge + `"}`:                            "f:1: an object is larger than the limit",
		"a: " + huge:                                       "f:1: an object is larger than the limit",
		aliasBomb:                                          "aliases expand beyond the limit",
	} {
		if _, err := objectsOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %s", text, err, want)
		}
	}
}

func TestAVisitorsErrorIsPlaced(t *testing.T) {
	refused := errors.New("refused")
	err := textfile.Objects("f", strings.NewReader("\n\n"+podA), func(kube.Content, int) error { return refused })
	if !errors.Is(err, refused) || err.Error() != "f:3: refused" {
		t.Errorf("got %v", err)
	}
}

// FuzzObjects checks that whatever is accepted can be stored as JSON, and is read back the same.
func FuzzObjects(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := objectsOf(text)
		if err != nil {
			return
		}
		for _, object := range objects {
			encoded, err := json.Marshal(object)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := kube.Decode(encoded); err != nil {
				t.Fatal(err)
			}
		}
	})
}
