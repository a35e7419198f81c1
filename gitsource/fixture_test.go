package gitsource_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

const (
	origin   = "https://git.example.com/"
	fleetURL = origin + "team/fleet.git"
	// canary stands for a secret, which no message and no cached file may hold.
	canary = "canary-7f3a9c"
)

type files = testgit.Files

// fixture is a folder that stands in for origin, with the repository fleetURL in it.
type fixture struct {
	*testgit.Repository
	root string
	head string
}

func newFixture(t testing.TB, content files) *fixture {
	t.Helper()
	f := &fixture{root: t.TempDir()}
	f.Repository = testgit.Init(t, filepath.Join(f.root, "team", "fleet.git"))
	f.head = f.Commit("Start", content)
	return f
}

// options maps every URL to the folder, so that no test can reach the network.
func (f *fixture) options() gitsource.Options {
	return gitsource.Options{RepoMap: []gitsource.Mapping{
		{Prefix: origin, Target: f.root},
		{Prefix: "https://", Target: f.root},
		{Prefix: "git@git.example.com:", Target: f.root + "/"},
	}}
}

// request reads sources from YAML: one, or a list. Their repoURL is fleetURL unless they say otherwise.
func request(t testing.TB, sources string) gitsource.Request {
	t.Helper()
	r := gitsource.Request{Name: "shop", InstanceName: "team_shop", Project: "retail", Namespace: "prod", KubeVersion: "v1.34.3-gke.100"}
	if yaml.UnmarshalStrict([]byte(sources), &r.Sources) != nil {
		r.Sources = make([]spec.Source, 1)
		must(t, yaml.UnmarshalStrict([]byte(sources), &r.Sources[0]))
	}
	for i := range r.Sources {
		if r.Sources[i].RepoURL == "" {
			r.Sources[i].RepoURL = fleetURL
		}
	}
	return r
}

func configMap(name string, data ...string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata: {%s}\n", name, strings.Join(data, ", "))
}

// scenario is a render, and what it must give.
type scenario struct {
	source   string
	argoCD   string
	settings map[string]string
	// names are those of all the objects, in order.
	names string
	// fields maps "name dotted.path" to its value as YAML.
	fields map[string]string
	// fails is part of the error, which matches ErrUnavailable exactly if unavailable is set.
	fails       string
	unavailable bool
}

func runScenarios(t *testing.T, client *gitsource.Client, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) { s.check(t, client) })
	}
}

func (s scenario) check(t *testing.T, client *gitsource.Client) *gitsource.Rendering {
	t.Helper()
	r := request(t, s.source)
	r.ArgoCDVersion, r.Settings = s.argoCD, s.settings
	rendering, err := client.Render(t.Context(), r)
	if s.fails != "" {
		wantError(t, err, s.fails, s.unavailable)
		return nil
	}
	must(t, err)
	if got := names(t, rendering); (s.names != "" || s.fields == nil) && got != s.names {
		t.Errorf("rendered %q, want %q", got, s.names)
	}
	for place, text := range s.fields {
		var want any
		must(t, yaml.Unmarshal([]byte(text), &want))
		if diff := cmp.Diff(want, field(t, rendering, place)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", place, diff)
		}
	}
	return rendering
}

func wantError(t testing.TB, err error, part string, unavailable bool) {
	t.Helper()
	switch {
	case err == nil:
		t.Fatalf("no error, want one with %q", part)
	case !strings.Contains(err.Error(), part):
		t.Errorf("the error is %q, want one with %q", err, part)
	case errors.Is(err, gitsource.ErrUnavailable) != unavailable:
		t.Errorf("%q matches ErrUnavailable: %t, want %t", err, !unavailable, unavailable)
	case strings.Contains(err.Error(), canary[:7]):
		t.Errorf("the error holds a secret: %q", err)
	}
	t.Log(err)
}

func nameOf(object map[string]any) string {
	metadata, _ := object["metadata"].(map[string]any)
	return fmt.Sprint(metadata["name"])
}

func names(t testing.TB, rendering *gitsource.Rendering) string {
	t.Helper()
	var all []string
	for _, object := range objects(t, rendering) {
		all = append(all, nameOf(object))
	}
	return strings.Join(all, " ")
}

func field(t testing.TB, rendering *gitsource.Rendering, place string) any {
	t.Helper()
	name, path, _ := strings.Cut(place, " ")
	all := objects(t, rendering)
	index := slices.IndexFunc(all, func(object map[string]any) bool { return nameOf(object) == name })
	if index < 0 {
		t.Fatalf("%s is not among %q", name, names(t, rendering))
	}
	var value any = all[index]
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func render(t testing.TB, client *gitsource.Client, r gitsource.Request) *gitsource.Rendering {
	t.Helper()
	rendering, err := client.Render(t.Context(), r)
	must(t, err)
	return rendering
}

// under moves files into a folder.
func under(dir string, content files) files {
	moved := files{}
	for name, text := range content {
		moved[dir+"/"+name] = text
	}
	return moved
}

func merged(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func tarball(t testing.TB, content files) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if target, isLink := strings.CutPrefix(content[name], testgit.Link("")); isLink {
			must(t, archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content[name]))}))
		_, err := archive.Write([]byte(content[name]))
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipper.Close()))
	return packed.Bytes()
}

// journal keeps a Client's log.
type journal struct {
	mutex sync.Mutex
	lines []string
}

func (j *journal) logger() *slog.Logger {
	return slog.New(slog.NewJSONHandler(j, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (j *journal) Write(line []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.lines = append(j.lines, string(line))
	return len(line), nil
}

// take gives one attribute of the lines with a message, and forgets all lines.
func (j *journal) take(t testing.TB, message, attribute string) string {
	t.Helper()
	j.mutex.Lock()
	defer j.mutex.Unlock()
	var values []string
	for _, line := range j.lines {
		var entry map[string]any
		must(t, json.Unmarshal([]byte(line), &entry))
		if strings.Contains(line, canary) {
			t.Errorf("the log holds a secret: %s", line)
		}
		if entry["msg"] == message {
			values = append(values, fmt.Sprint(entry[attribute]))
		}
	}
	j.lines = nil
	return strings.Join(values, " ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
