package fleet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
)

// FirstTag is the version that every Application starts at.
const FirstTag = "1.0.0"

// Fleet is a number of Applications, with their repositories served over HTTP on loopback.
type Fleet struct {
	Size int
	// Dir holds a work tree for each repository.
	Dir       string
	server    *httptest.Server
	revisions map[string]string
	// beforeTrouble has the revisions that Trouble moved on from.
	beforeTrouble map[string]string
}

// New writes and commits the repositories in dir. It needs the git program.
func New(dir string, size int) (*Fleet, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	f := &Fleet{Size: size, Dir: dir, revisions: map[string]string{}}
	for app := range App(size) {
		if err := f.write(app, FirstTag); err != nil {
			return nil, err
		}
	}
	for app := range App(min(size, Repositories)) {
		if err := f.commit(app.Repository(), "Add the Applications"); err != nil {
			return nil, err
		}
	}
	f.server = httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}})
	return f, nil
}

// Close stops the Git server.
func (f *Fleet) Close() { f.server.Close() }

// Folder is where an Application's source is checked out.
func (f *Fleet) Folder(app App) string { return filepath.Join(f.Dir, app.Repository(), app.Path()) }

func (f *Fleet) write(app App, tag string) error {
	for name, text := range app.Files(tag) {
		name = filepath.Join(f.Folder(app), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) commit(repository, subject string) error {
	var output []byte
	for _, arguments := range [][]string{
		{"init", "-q", "-b", "main"}, {"add", "-A"},
		{"-c", "user.name=Fleet", "-c", "user.email=fleet@example.com", "-c", "gc.auto=0", "commit", "-q", "-m", subject},
		{"repack", "-adq"}, {"rev-parse", "HEAD"},
	} {
		var err error
		if output, err = exec.Command("git", append([]string{"-C", filepath.Join(f.Dir, repository)}, arguments...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", arguments[0], err, output)
		}
	}
	f.revisions[repository] = strings.TrimSpace(string(output))
	return nil
}

func (f *Fleet) application(app App, now time.Time) (kube.Content, error) {
	content, err := app.Application(f.server.URL+"/", f.revisions[app.Repository()], now)
	if err == nil && f.troubled() {
		f.troubleStatus(app, content, now)
	}
	return content, err
}

// Deploy applies the Applications from one number up to another, as Argo CD would, and edits those that drift.
func (f *Fleet) Deploy(ctx context.Context, cluster *testcluster.Cluster, from, to App) error {
	var group errgroup.Group
	group.SetLimit(8)
	for app := from; app < to; app++ {
		group.Go(func() error {
			err := errors.Join(cluster.CreateNamespaces(ctx, app.Name()), f.sync(ctx, cluster, app, FirstTag), f.record(ctx, cluster, app))
			if err != nil || !app.Drifts() {
				return err
			}
			return cluster.Patch(ctx, kube.Key{Group: "apps", Kind: "Deployment", Namespace: app.Name(), Name: "web"}, "kubectl-set",
				`{spec: {template: {spec: {containers: [{name: web, env: [{name: DEBUG, value: "true"}]}]}}}}`)
		})
	}
	return group.Wait()
}

func (f *Fleet) sync(ctx context.Context, cluster *testcluster.Cluster, app App, tag string) error {
	all, err := app.Objects(tag)
	for _, content := range all {
		err = cmp.Or(err, cluster.ApplyObject(ctx, content, testcluster.ApplyOptions{}))
	}
	return err
}

func (f *Fleet) record(ctx context.Context, cluster *testcluster.Cluster, app App) error {
	content, err := f.application(app, time.Now())
	if err != nil {
		return err
	}
	return cluster.ApplyObject(ctx, content, testcluster.ApplyOptions{Manager: "argocd-application-controller", ServerSide: true})
}

// Release commits and syncs a new version of one Application. All of its repository moves to the new revision.
func (f *Fleet) Release(ctx context.Context, cluster *testcluster.Cluster, released App, tag string) error {
	err := errors.Join(f.write(released, tag), f.commit(released.Repository(), "Release "+tag), f.sync(ctx, cluster, released, tag))
	for app := range App(f.Size) {
		if app.Repository() == released.Repository() {
			err = cmp.Or(err, f.record(ctx, cluster, app))
		}
	}
	return err
}

// WriteDump writes the whole fleet as kubectl would, without a server having to hold it: sample is a real server's
// objects for the first Period Applications, and each later one gets a renamed copy of its like.
func (f *Fleet) WriteDump(w io.Writer, sample []kube.Content) error {
	alike, shared := map[string][]byte{}, []byte{}
	for _, content := range sample {
		encoded, err := json.Marshal(content)
		if err != nil {
			return err
		}
		key, _ := kube.KeyOf(content)
		if owner := cmp.Or(key.Namespace, key.Name); strings.HasPrefix(owner, "app-") {
			alike[owner] = fmt.Appendf(alike[owner], ",\n%s", encoded)
		} else if key.Kind != "Application" {
			shared = fmt.Appendf(shared, ",\n%s", encoded)
		}
	}
	if f.troubled() {
		shared = append(shared, ",\n"+mirroringWebhook...)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"apiVersion":"v1","kind":"List","items":[%s`, shared[1:])
	for app := range App(f.Size) {
		content, err := f.application(app, time.Now())
		if err != nil {
			return err
		}
		encoded, err := json.Marshal(content)
		if err != nil {
			return err
		}
		like := (app % Period).Name()
		objects := bytes.ReplaceAll(alike[like], []byte(like), []byte(app.Name()))
		if f.troubled() {
			objects = rewriteImage(app, objects)
		}
		fmt.Fprintf(out, ",\n%s%s", encoded, objects)
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}
