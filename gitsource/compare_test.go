//go:build compare

package gitsource_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

var checkouts = flag.String("checkouts", "", "a `pattern` that matches clean Git checkouts of charts and kustomizations")

// TestAgreesWithPrograms renders every chart and kustomization in some checkouts, both here and with the helm and
// kustomize on PATH: also with each chart's ci/*.yaml values, and with overrides, for which it edits a kustomization
// and then puts it back. Neither side can reach the network.
func TestAgreesWithPrograms(t *testing.T) {
	dirs, err := filepath.Glob(*checkouts)
	if err != nil || len(dirs) == 0 {
		t.Fatal("-checkouts matches nothing")
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	c := comparison{environment: []string{"HOME=" + t.TempDir(), "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}, counts: map[string]int{}}
	version, err := c.run(".", "helm", "version", "--short")
	must(t, err)
	if bytes.HasPrefix(version, []byte("v3")) {
		c.argoCD = "3.4.0"
	}
	for _, dir := range dirs {
		c.checkout(t, dir)
	}
	t.Log(c.counts)
}

type comparison struct {
	environment []string
	argoCD      string
	client      *gitsource.Client
	counts      map[string]int
}

const comparedURL = "https://git.example.com/compared"

func (c *comparison) checkout(t *testing.T, dir string) {
	mappings := []gitsource.Mapping{{Prefix: comparedURL, Target: dir}}
	for _, prefix := range []string{"http", "oci", "ssh", "git"} {
		mappings = append(mappings, gitsource.Mapping{Prefix: prefix, Target: t.TempDir() + "/"})
	}
	c.client = open(t, gitsource.Options{RepoMap: mappings, WorkerCommand: workerCommand(t)})
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		folder, _ := filepath.Rel(dir, filepath.Dir(name))
		source := spec.Source{RepoURL: comparedURL, Path: filepath.ToSlash(folder)}
		switch {
		case err != nil:
		case entry.Name() == "kustomization.yaml":
			t.Run(path.Join("kustomize", filepath.Base(dir), source.Path), func(t *testing.T) { c.kustomization(t, source, name) })
		case entry.Name() == "Chart.yaml" && !strings.Contains(source.Path, "/charts/"):
			t.Run(path.Join("helm", filepath.Base(dir), source.Path), func(t *testing.T) { c.chart(t, source, filepath.Dir(name)) })
		}
		return err
	}))
}

func (c *comparison) chart(t *testing.T, source spec.Source, dir string) {
	args := []string{"template", ".", "--name-template=shop", "--namespace=prod", "--kube-version=1.34.3", "--include-crds", "--api-versions=monitoring.coreos.com/v1"}
	source.Helm = &spec.Helm{ReleaseName: "shop"}
	c.compare(t, "charts", source, dir, "helm", args...)
	files, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
	for _, file := range files {
		source.Helm = &spec.Helm{ValueFiles: []string{"ci/" + filepath.Base(file)}}
		c.compare(t, "further values files", source, dir, "helm", append(args, "--values", file)...)
	}
}

func (c *comparison) kustomization(t *testing.T, source spec.Source, file string) {
	helm, err := exec.LookPath("helm")
	must(t, err)
	dir := filepath.Dir(file)
	args := []string{"build", "--enable-helm", "--helm-command", helm, "--helm-kube-version=1.34.3", "--helm-api-versions=monitoring.coreos.com/v1"}
	c.compare(t, "kustomizations", source, dir, "kustomize", args...)

	original, err := os.ReadFile(file)
	must(t, err)
	defer func() { must(t, os.WriteFile(file, original, 0o600)) }()
	for _, edit := range []string{
		"set nameprefix a-", "set image busybox=mirror/busybox:2 redis:9", "add label --force env:prod", "add annotation --force team:shop", "set namespace east",
	} {
		if _, err := c.run(dir, "kustomize", strings.Fields("edit "+edit)...); err != nil {
			return
		}
	}
	source.Kustomize = &spec.Kustomize{
		NamePrefix: "a-", Images: []string{"busybox=mirror/busybox:2", "redis:9"}, Namespace: "east",
		CommonLabels: map[string]string{"env": "prod"}, ForceCommonLabels: true,
		CommonAnnotations: map[string]string{"team": "shop"}, ForceCommonAnnotations: true,
	}
	c.compare(t, "kustomizations with overrides", source, dir, "kustomize", args...)
}

func (c *comparison) run(dir, program string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, c.environment
	return command.Output()
}

func (c *comparison) compare(t *testing.T, what string, source spec.Source, dir, program string, args ...string) {
	request := gitsource.Request{
		Name: "shop", Namespace: "prod", Sources: []spec.Source{source}, Settings: buildOptions("--enable-helm"),
		KubeVersion: "v1.34.3", APIVersions: []string{"monitoring.coreos.com/v1"}, ArgoCDVersion: c.argoCD,
	}
	rendering, err := c.client.Render(t.Context(), request)
	output, programErr := c.run(dir, program, args...)
	if programErr != nil && err != nil {
		c.counts["refused by both"]++
		t.Log(err)
		return
	}
	if failed, ok := errors.AsType[*exec.ExitError](programErr); ok {
		programErr = fmt.Errorf("%s", failed.Stderr)
	}
	if err == nil && strings.Contains(fmt.Sprint(programErr), "helm dependency build") {
		c.counts["not compared: only we build dependencies"]++
		return
	}
	if programErr != nil || err != nil {
		t.Errorf("%v\nours: %v\n%s: %v", args, err, program, programErr)
		return
	}
	request.Again = true
	again, err := c.client.Render(t.Context(), request)
	must(t, err)
	ours, second, theirs := inOrder(objects(t, rendering)), inOrder(objects(t, again)), inOrder(decodeStream(t, output))
	if diff := cmp.Diff(steady(theirs, ours, second), steady(ours, ours, second)); diff != "" {
		t.Errorf("%v differs (-%s +ours):\n%s", args, program, diff)
		return
	}
	c.counts[what+" equal"]++
	c.counts["objects"] += len(ours)
}

func decodeStream(t *testing.T, output []byte) []map[string]any {
	var decoded []map[string]any
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(output), 4096); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return decoded
		} else if err != nil || len(document) == 0 || string(document) == "null" {
			must(t, err)
			continue
		}
		var list struct{ Items []map[string]any }
		var object map[string]any
		must(t, errors.Join(json.Unmarshal(document, &list), json.Unmarshal(document, &object)))
		if _, isList := object["items"]; !isList {
			list.Items = append(list.Items, object)
		}
		decoded = append(decoded, list.Items...)
	}
}

// inOrder sorts only CRDs, since Helm prints those of subcharts in a random order.
func inOrder(objects []map[string]any) []any {
	crdName := func(object map[string]any) string {
		if metadata, ok := object["metadata"].(map[string]any); ok && object["kind"] == "CustomResourceDefinition" {
			return fmt.Sprint(metadata["name"])
		}
		return ""
	}
	slices.SortStableFunc(objects, func(a, b map[string]any) int { return strings.Compare(crdName(a), crdName(b)) })
	list := make([]any, len(objects))
	for i, object := range objects {
		list[i] = object
	}
	return list
}

// steady blanks the strings in value that differ between two of our own renders.
func steady(value, first, second any) any {
	if reflect.DeepEqual(first, second) {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		a, _ := first.(map[string]any)
		b, _ := second.(map[string]any)
		kept := map[string]any{}
		for key, inner := range value {
			kept[key] = steady(inner, a[key], b[key])
		}
		return kept
	case []any:
		a, _ := first.([]any)
		b, _ := second.([]any)
		kept := slices.Clone(value)
		for i := range min(len(value), len(a), len(b)) {
			kept[i] = steady(value[i], a[i], b[i])
		}
		return kept
	}
	return "(random)"
}
