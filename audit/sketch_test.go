package audit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// sketch is a dump of one Application with a real repository, written out by hand, for any release of Argo CD.
type sketch struct {
	version string
	// applied is what Argo CD last applied to the namespace shop. It is also what Git has, unless files is set.
	applied string
	files   testgit.Files
	// application is laid over the Application, and settings is the data of argocd-cm.
	application, settings string
	// verdict is Argo CD's on each resource, Synced by default.
	verdict string
	// edit changes a live object, and others are further ones.
	edit   func(kube.Content)
	others string
}

const sketched result.ApplicationID = "argocd/shop"

func objectsIn(t *testing.T, text string) []kube.Content {
	t.Helper()
	var objects []kube.Content
	if text == "" {
		return nil
	}
	must(t, textfile.Objects("sketch", strings.NewReader(text), func(content kube.Content, _ int) error {
		objects = append(objects, content)
		return nil
	}))
	return objects
}

func layOver(base, top kube.Content) {
	for name, value := range top {
		if kube.Map(value) != nil && kube.Map(base, name) != nil {
			layOver(kube.Map(base, name), kube.Map(value))
		} else {
			base[name] = value
		}
	}
}

func (s sketch) options(t *testing.T) audit.Options {
	t.Helper()
	repository := testgit.Init(t, filepath.Join(t.TempDir(), "fleet.git"))
	if s.files == nil {
		s.files = testgit.Files{"app/all.yaml": s.applied}
	}
	revision, verdict := repository.Commit("Deploy", s.files), cmp.Or(s.verdict, "Synced")
	objects := objectsIn(t, fmt.Sprintf(`
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: argocd},
  spec: {project: default, destination: {name: in-cluster, namespace: shop}, source: {repoURL: '%sfleet.git', path: app, targetRevision: main}},
  status: {sync: {status: %s, revision: '%[3]s'}, operationState: {phase: Succeeded, syncResult: {revision: '%[3]s'}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, data: {%s}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm, namespace: argocd}}
`, origin, verdict, revision, s.settings))
	var resources []any
	for _, object := range objectsIn(t, s.applied) {
		key, version := kube.KeyOf(object)
		key.Namespace = cmp.Or(key.Namespace, "shop")
		resources = append(resources, kube.Content{"group": key.Group, "kind": key.Kind, "namespace": key.Namespace, "name": key.Name, "version": version, "status": verdict})
		objects = append(objects, s.live(t, key, object))
	}
	kube.Set(objects[0], resources, "status", "resources")
	layOver(objects[0], objectsIn(t, "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"+s.application)[0])
	return audit.Options{
		Access:        audit.Access{Snapshots: []string{writeJSON(t, kube.Content{"apiVersion": "v1", "kind": "List", "items": append(objects, objectsIn(t, s.others)...)})}},
		Git:           gitsource.Options{RepoMap: []gitsource.Mapping{{Prefix: origin, Target: filepath.Dir(repository.Dir) + "/"}}},
		ArgoCDVersion: s.version, KubeVersion: recording.KubeVersion,
	}
}

func (s sketch) live(t *testing.T, key kube.Key, object kube.Content) kube.Content {
	t.Helper()
	kube.Set(object, key.Namespace, "metadata", "namespace")
	if strings.HasPrefix(s.version, "2.") {
		kube.Set(object, "shop", "metadata", "labels", "app.kubernetes.io/instance")
	} else {
		kube.Set(object, fmt.Sprintf("shop:%s/%s:%s/%s", key.Group, key.Kind, key.Namespace, key.Name), "metadata", "annotations", kube.ArgoCDPrefix+"tracking-id")
	}
	applied, err := json.Marshal(object)
	must(t, err)
	kube.Set(object, string(applied), "metadata", "annotations", kube.LastAppliedAnnotation)
	kube.Set(object, "uid-of-"+key.Name, "metadata", "uid")
	kube.Set(object, []any{writer("argocd-controller", kube.Content{})}, "metadata", "managedFields")
	if s.edit != nil {
		s.edit(object)
	}
	return object
}

func writer(manager string, fields kube.Content) kube.Content {
	return kube.Content{"manager": manager, "operation": "Update", "fieldsType": "FieldsV1", "fieldsV1": fields}
}

// writes is an edit by a field manager.
func writes(manager string, value any, keys ...string) func(kube.Content) {
	return func(object kube.Content) {
		kube.Set(object, value, keys...)
		fields, names := kube.Content{}, make([]string, len(keys))
		for i, key := range keys {
			names[i] = "f:" + key
		}
		kube.Set(fields, kube.Content{}, names...)
		kube.Set(object, append(kube.List(object, "metadata", "managedFields"), writer(manager, fields)), "metadata", "managedFields")
	}
}
