package gitsource_test

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
)

const workerArgument = "serve-renders"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		// Windows always passes SYSTEMROOT.
		if len(os.Environ()) > 0 && runtime.GOOS != "windows" {
			os.Exit(3)
		}
		if err := gitsource.ServeWorker(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func workerCommand(t testing.TB) []string {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	return []string{self, workerArgument}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options gitsource.Options) *gitsource.Client {
	t.Helper()
	client, err := gitsource.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

func objects(t testing.TB, rendering *gitsource.Rendering) []map[string]any {
	t.Helper()
	decoded := make([]map[string]any, len(rendering.Manifests))
	for i, manifest := range rendering.Manifests {
		must(t, json.Unmarshal(manifest.JSON, &decoded[i]))
	}
	return decoded
}
