package gitsource_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/recording"
)

type recordedObject struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Data     map[string]string
	Spec     struct {
		Project     string
		Destination struct{ Namespace string }
		Source      *spec.Source
		Sources     []spec.Source
		// A CustomResourceDefinition has these.
		Group    string
		Names    struct{ Kind string }
		Versions []struct{ Name string }
	}
	Status struct {
		Sync struct {
			Revision  string
			Revisions []string
		}
	}
}

func readGzippedJSON(t *testing.T, name string, into any) {
	t.Helper()
	file, err := os.Open(name)
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	must(t, json.NewDecoder(unzipped).Decode(into))
}

// recordedRequests gives a Request for each Application of a recording, by namespace and name.
func recordedRequests(t *testing.T, snapshot, argoCD string) map[string]gitsource.Request {
	t.Helper()
	var dump struct{ Items []json.RawMessage }
	readGzippedJSON(t, snapshot, &dump)
	common := gitsource.Request{KubeVersion: recording.KubeVersion, ArgoCDVersion: argoCD}
	var applications []recordedObject
	for _, item := range dump.Items {
		var object recordedObject
		_ = json.Unmarshal(item, &object) // Other kinds use these fields otherwise.
		switch {
		case object.Kind == "Application":
			applications = append(applications, object)
		case object.Kind == "ConfigMap" && object.Metadata.Name == "argocd-cm":
			common.Settings = object.Data
		case object.Kind == "CustomResourceDefinition":
			for _, version := range object.Spec.Versions {
				api := object.Spec.Group + "/" + version.Name
				common.APIVersions = append(common.APIVersions, api, api+"/"+object.Spec.Names.Kind)
			}
		}
	}
	requests := map[string]gitsource.Request{}
	for _, application := range applications {
		request := common
		request.Name, request.InstanceName = application.Metadata.Name, application.Metadata.Name
		if application.Metadata.Namespace != "argocd" {
			request.InstanceName = application.Metadata.Namespace + "_" + request.Name
		}
		request.Project, request.Namespace = application.Spec.Project, application.Spec.Destination.Namespace
		request.Sources, request.Revisions = application.Spec.Sources, application.Status.Sync.Revisions
		if application.Spec.Source != nil {
			request.Sources, request.Revisions = []spec.Source{*application.Spec.Source}, []string{application.Status.Sync.Revision}
		}
		requests[application.Metadata.Namespace+"/"+request.Name] = request
	}
	return requests
}

// asCompared leaves out what Argo CD adds or drops after rendering: namespaces, tracking, hooks and masks.
func asCompared(objects []map[string]any) map[string]map[string]any {
	byName := map[string]map[string]any{}
	for _, content := range objects {
		object := unstructured.Unstructured{Object: content}
		annotations, labels := object.GetAnnotations(), object.GetLabels()
		if annotations["helm.sh/hook"] != "" || annotations["argocd.argoproj.io/hook"] != "" {
			continue
		}
		unstructured.RemoveNestedField(content, "metadata", "namespace")
		for field, tracking := range map[string]string{"annotations": "argocd.argoproj.io/tracking-id", "labels": "app.kubernetes.io/instance"} {
			unstructured.RemoveNestedField(content, "metadata", field, tracking)
		}
		delete(annotations, "argocd.argoproj.io/tracking-id")
		delete(labels, "app.kubernetes.io/instance")
		if len(annotations) == 0 {
			object.SetAnnotations(nil)
		}
		if len(labels) == 0 {
			object.SetLabels(nil)
		}
		if object.GetKind() == "Secret" {
			maskAsArgoCD(content)
		}
		byName[object.GetKind()+"/"+object.GetName()] = content
	}
	return byName
}

func maskAsArgoCD(secret map[string]any) {
	masked := map[string]any{}
	for _, field := range []string{"data", "stringData"} {
		values, _ := secret[field].(map[string]any)
		for key := range values {
			masked[key] = "++++++++"
		}
		delete(secret, field)
	}
	secret["data"] = masked
}

func TestRendersWhatArgoCDRendered(t *testing.T) {
	for name, argoCD := range map[string]string{recording.ArgoCD2: "2.14.21", recording.ArgoCD3: "3.5.1"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", "/nonexistent")
			unpacked, err := recording.Unpack(name, t.TempDir())
			must(t, err)
			var expected map[string][]map[string]any
			readGzippedJSON(t, unpacked.Rendered, &expected)
			if len(expected) < 10 {
				t.Fatalf("the recording has only %d renders", len(expected))
			}
			requests := recordedRequests(t, unpacked.Snapshot, argoCD)
			client := open(t, gitsource.Options{
				RepoMap:       []gitsource.Mapping{{Prefix: recording.Origin, Target: unpacked.Sources}},
				WorkerCommand: workerCommand(t),
			})
			for application, want := range expected {
				rendering, err := client.Render(t.Context(), requests[application])
				if err != nil {
					t.Errorf("%s: %v", application, err)
					continue
				}
				if diff := cmp.Diff(asCompared(want), asCompared(objects(t, rendering))); diff != "" {
					t.Errorf("%s differs from Argo CD's render (-Argo CD +ours):\n%s", application, diff)
				}
			}
		})
	}
}
