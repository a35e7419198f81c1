//go:build conformance

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/driftaudit/driftaudit/internal/testprogram"
)

var makeImage = flag.Bool("make-image", false, "have TestImage run `make image` itself, which compiles for both architectures")

// pushImage builds and pushes, by default around the binary that the tests already have, and gives the digest.
func pushImage(t *testing.T, tag name.Tag) v1.Hash {
	t.Helper()
	out := t.TempDir()
	build := testprogram.Command(t, "go", "run", "./deploy/image", "-binary", binary, "-architectures", runtime.GOARCH, "-out", out, "-push", tag.String())
	if *makeImage {
		build = testprogram.Command(t, "make", "image", "DIST="+out, "IMAGE="+tag.String())
	}
	build.Dir, build.Env = "../..", append(os.Environ(), "DOCKER_CONFIG="+out)
	t.Log(testprogram.Output(t, build))
	pushed, err := remote.Head(tag)
	must(t, err)
	return pushed.Digest
}

// unpack pulls this machine's image into a new root.
func unpack(t *testing.T, tag name.Tag) (*workspace, v1.Config) {
	t.Helper()
	image, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(t, err)
	config, err := image.ConfigFile()
	must(t, err)
	root := newWorkspace(t)
	must(t, os.Chmod(root.dir, 0o755))
	extract := testprogram.Command(t, "tar", "-xp", "-C", root.dir)
	extract.Stdin = mutate.Extract(image)
	testprogram.Output(t, extract)
	return root, config.Config
}

// underRunc gives the command as runc runs it: on a read-only root, with no capability, and with only these folders writable.
func underRunc(t *testing.T, cmd *exec.Cmd, root *workspace, user int, writable ...string) *exec.Cmd {
	t.Helper()
	type object = map[string]any
	mounts := []object{{"destination": "/proc", "type": "proc", "source": "proc"}, {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}}
	for _, folder := range writable {
		mounts = append(mounts, object{"destination": folder, "source": root.path(folder), "options": []string{"bind", "rw"}})
	}
	config, err := json.Marshal(object{
		"ociVersion": "1.0.2", "root": object{"path": root.dir, "readonly": true}, "mounts": mounts,
		"process": object{
			"args": cmd.Args, "env": cmd.Env, "cwd": cmd.Dir, "user": object{"uid": user, "gid": user}, "noNewPrivileges": true, "capabilities": object{},
		},
		"linux": object{"namespaces": []object{{"type": "mount"}, {"type": "pid"}}},
	})
	must(t, err)
	bundle := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bundle, "config.json"), config, 0o600))
	return exec.CommandContext(t.Context(), "runc", "--root", t.TempDir(), "run", "--bundle", bundle, fmt.Sprintf("driftaudit-test-%d", os.Getpid()))
}

func TestImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/driftaudit:1")
	must(t, err)
	equal(t, "the digest of a second build", pushImage(t, tag.Tag("2")), pushImage(t, tag))

	root, config := unpack(t, tag)
	const user = 65532
	equal(t, "the image's user", config.User, fmt.Sprint(user, ":", user))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), config.Entrypoint[0], args...)
		cmd.Env, cmd.Dir = config.Env, config.WorkingDir
		return cmd
	}
	start := func(cmd *exec.Cmd, writable ...string) *process {
		p, err := startProcess(t, underRunc(t, cmd, root, user, writable...))
		must(t, err)
		return p
	}
	if err := underRunc(t, command("version"), root, user).Run(); err != nil {
		t.Log("runc cannot run here, so the unpacked layers are the root: ", err)
		root.write("dev/null", "")
		must(t, os.Chmod(root.path("dev/null"), 0o666))
		start = func(cmd *exec.Cmd, _ ...string) *process { return startInRoot(t, cmd, root.dir, user) }
	} else {
		contains(t, start(command("keygen")).wait(1), "read-only file system")
	}

	start(command("demo", "--out=/tmp/demo"), "/tmp").wait(0)
	if len(root.result("tmp/demo").Findings) == 0 {
		t.Error("the demo found nothing")
	}

	r := install(t, "image")
	r.root = root
	logRecords(t, start(r.command(r.createJob()[0]), "/tmp", "/var/lib/driftaudit").wait(0))
	equal(t, "findings", fieldsOf(root.result("tmp/out").Findings), []string{"cart" + labelFinding})
	contains(t, onlyMail(t, r.inbox).Text, r.argocd+"/cart")
}
