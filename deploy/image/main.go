// Command image builds driftaudit's container image with no Docker daemon and no base image. `make image` runs it from
// the repository's root. One commit and one release of Go always give one digest.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

type options struct {
	version, architectures, out, push, binary, licence string
	epoch                                              int64
}

func main() {
	var o options
	flag.StringVar(&o.version, "version", "devel", "the version that the binary reports, and the default tag")
	flag.StringVar(&o.architectures, "architectures", "amd64 arm64", "the architectures to build for")
	flag.StringVar(&o.out, "out", "dist", "the `folder` for the OCI layout and the SBOMs")
	flag.StringVar(&o.push, "push", "", "push to `REGISTRY/REPOSITORY[:TAG]`")
	flag.StringVar(&o.binary, "binary", "", "take this `file` for the one architecture, and compile nothing")
	flag.StringVar(&o.licence, "licence", "LICENSE", "the licence's `file`")
	flag.Int64Var(&o.epoch, "epoch", 0, "the image's date, in `seconds` since 1970")
	flag.Parse()
	if err := o.run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context, out io.Writer) error {
	// A bad name is told before minutes of compiling.
	target, err := name.NewTag(o.push, name.WithDefaultRegistry(""), name.WithDefaultTag(strings.ReplaceAll(o.version, "+", "-")))
	if o.push != "" && (err != nil || target.RegistryStr() == "") {
		return fmt.Errorf("%q is not REGISTRY/REPOSITORY[:TAG], such as registry.example.com/driftaudit:0.1.0", o.push)
	}
	index, err := o.build(ctx, out)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	folder := filepath.Join(o.out, "image")
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if _, err := layout.Write(folder, mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: index})); err != nil {
		return err
	}
	fmt.Fprintf(out, "Wrote %s, an OCI layout with the digest %s\n", folder, digest)
	if o.push == "" {
		fmt.Fprintln(out, "To push it: make image IMAGE=REGISTRY/REPOSITORY[:TAG]")
		return nil
	}
	if err := remote.WriteIndex(target, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing to %s, with the login that Docker or Podman has stored: %w", target, err)
	}
	fmt.Fprintf(out, "Pushed. For the chart: --set image.repository=%s,image.digest=%s --set-string image.tag=%s\n", target.Context(), digest, target.TagStr())
	return nil
}

func (o options) build(ctx context.Context, out io.Writer) (v1.ImageIndex, error) {
	architectures := strings.Fields(o.architectures)
	if len(architectures) == 0 || o.binary != "" && len(architectures) > 1 {
		return nil, errors.New("name at least one architecture, and with -binary only one")
	}
	if err := os.MkdirAll(o.out, 0o750); err != nil {
		return nil, err
	}
	var index v1.ImageIndex = empty.Index
	for _, architecture := range architectures {
		fmt.Fprintf(out, "Building linux/%s\n", architecture)
		c := contents{version: o.version, created: time.Unix(o.epoch, 0).UTC(), platform: v1.Platform{OS: "linux", Architecture: architecture}}
		var err error
		if c.licence, err = os.ReadFile(o.licence); err != nil {
			return nil, err
		}
		if c.binary, err = o.compile(ctx, architecture); err != nil {
			return nil, err
		}
		if c.sbom, err = c.describe(); err != nil {
			return nil, err
		}
		image, err := c.image()
		if err = errors.Join(err, os.WriteFile(filepath.Join(o.out, "driftaudit_linux_"+architecture+".spdx.json"), c.sbom, 0o600)); err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &c.platform}})
	}
	return index, nil
}

// compile leaves out all that differs between two machines: paths, the checkout's state and the build's ID.
func (o options) compile(ctx context.Context, architecture string) ([]byte, error) {
	if o.binary != "" {
		return os.ReadFile(o.binary)
	}
	folder, err := os.MkdirTemp("", "driftaudit-image")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := filepath.Join(folder, "driftaudit")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid= -X main.version="+o.version, "-o", binary, "./cmd/driftaudit")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("compiling for %s: %w", architecture, err)
	}
	return os.ReadFile(binary)
}
