package fleet

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Swallows says that, in a troubled fleet, its ignore rule has swallowed a commit. Every other Application is stuck
// there, as admission rewrites an image.
func (a App) Swallows() bool { return a%2 == 0 }

// Trouble gives every Application of the dump a stuck or swallowed field, which takes history and a second render to explain.
func (f *Fleet) Trouble() error {
	f.beforeTrouble = maps.Clone(f.revisions)
	for app := range App(f.Size) {
		if !app.Swallows() {
			continue
		}
		for name, text := range app.Files(FirstTag) {
			if filepath.Base(name) != "object-00.yaml" {
				continue
			}
			scaled := bytes.Replace([]byte(text), []byte("replicas: 2"), []byte("replicas: 3"), 1)
			if err := os.WriteFile(filepath.Join(f.Folder(app), name), scaled, 0o600); err != nil {
				return err
			}
		}
	}
	for app := range App(min(f.Size, Repositories)) {
		if err := f.commit(app.Repository(), "Scale up"); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) troubled() bool { return f.beforeTrouble != nil }

// troubleStatus has the Application synced at both revisions, and the stuck Deployment OutOfSync all the same.
func (f *Fleet) troubleStatus(app App, application kube.Content, now time.Time) {
	status, revision := kube.Map(application, "status"), f.revisions[app.Repository()]
	latest := kube.Map(kube.List(status, "history")[0])
	first := maps.Clone(latest)
	first["revision"], first["deployedAt"], latest["id"] = f.beforeTrouble[app.Repository()], now.Add(-time.Second).UTC().Format(time.RFC3339), 1
	status["history"] = []any{first, latest}
	status["operationState"] = kube.Content{
		"phase": "Succeeded", "startedAt": latest["deployedAt"], "finishedAt": latest["deployedAt"],
		"operation": kube.Content{"sync": kube.Content{}}, "syncResult": kube.Content{"revision": revision, "source": latest["source"]},
	}
	if !app.Swallows() {
		kube.Set(status, "OutOfSync", "sync", "status")
		kube.Map(kube.List(status, "resources")[0])["status"] = "OutOfSync"
	}
}

// rewriteImage does to the objects of a stuck Application what a mirroring webhook would. The text of last-applied has
// its quotes escaped, and so stays.
func rewriteImage(app App, objects []byte) []byte {
	if app.Swallows() {
		return objects
	}
	lines := bytes.SplitAfter(objects, []byte("\n"))
	for i, line := range lines {
		if bytes.Contains(line, []byte(`"kind":"Deployment"`)) && bytes.Contains(line, []byte(`"role":"web"`)) {
			lines[i] = bytes.Replace(line, []byte(`"image":"registry.`), []byte(`"image":"mirror.`), 1)
		}
	}
	return bytes.Join(lines, nil)
}

// mirroringWebhook is what a troubled fleet's cluster has to show for those images.
const mirroringWebhook = `{"apiVersion":"admissionregistration.k8s.io/v1","kind":"MutatingWebhookConfiguration","metadata":{"name":"mirror"},
"webhooks":[{"name":"mirror.example.com","rules":[{"apiGroups":["apps"],"apiVersions":["v1"],"operations":["*"],"resources":["deployments"]}]}]}`
