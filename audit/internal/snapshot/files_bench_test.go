package snapshot

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	benchmarkObjects = 60_000
	// serial is replaced in each copy of an object, to give it a name of its own.
	serial = "SERIAL"
)

// recordedItems gives a recording's objects as items of a List, indented as kubectl prints them.
func recordedItems(b *testing.B, inYAML bool) []string {
	b.Helper()
	unpacked, err := recording.Unpack(recording.ArgoCD3, b.TempDir())
	must(b, err)
	file, err := os.Open(unpacked.Snapshot)
	must(b, err)
	defer func() { must(b, file.Close()) }()
	var items []string
	must(b, textfile.Objects("recording", file, func(content kube.Content, _ int) error {
		kube.Set(content, kube.String(content, "metadata", "name")+"-"+serial, "metadata", "name")
		text, err := json.MarshalIndent(content, "        ", "    ")
		if inYAML {
			text, err = yaml.Marshal([]kube.Content{content})
		}
		items = append(items, string(text))
		return err
	}))
	return items
}

// BenchmarkOpenFiles reads a dump of 60,000 objects, copies of a recording's, and reports the heap that they keep.
func BenchmarkOpenFiles(b *testing.B) {
	for _, format := range []struct{ name, head, between, tail string }{
		{"JSON", `{"apiVersion": "v1", "items": [`, ",\n", `], "kind": "List"}`},
		{"YAML", "apiVersion: v1\nitems:\n", "", "kind: List\n"},
	} {
		b.Run(format.name, func(b *testing.B) {
			items := recordedItems(b, format.name == "YAML")
			var source Source
			for b.Loop() {
				parts, size := []io.Reader{strings.NewReader(format.head)}, 0
				for i := range benchmarkObjects {
					before, after, _ := strings.Cut(items[i%len(items)], serial)
					parts = append(parts, strings.NewReader(before), strings.NewReader(fmt.Sprint(i)), strings.NewReader(after), strings.NewReader(format.between))
					size += len(before) + len(after)
				}
				parts[len(parts)-1] = strings.NewReader(format.tail)
				b.SetBytes(int64(size))
				var err error
				source, err = OpenFiles([]string{stdinPath}, io.MultiReader(parts...), Options{Masker: testMasker})
				must(b, err)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc>>20), "MiB-kept")
			b.ReportMetric(float64(memory.HeapSys>>20), "MiB-peak")
			if count := len(slices.Collect(source.Cluster(b.Context(), inCluster).All())); count != benchmarkObjects {
				b.Errorf("read %d objects", count)
			}
		})
	}
}
