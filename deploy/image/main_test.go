package main

import (
	"archive/tar"
	"crypto/x509"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The test's own binary stands in for driftaudit. The image of the real one is run by TestImage in cmd/driftaudit.
func TestTwoBuildsPushOneValidImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	repository := strings.TrimPrefix(server.URL, "http://") + "/team/driftaudit"
	o := options{version: "1.2.3+build", architectures: "arm64", binary: must(os.Executable()), licence: "../../LICENSE"}
	var digests []v1.Hash
	for given, tag := range map[string]string{"": ":1.2.3-build", ":7": ":7"} {
		o.out, o.push = t.TempDir(), repository+given
		var said strings.Builder
		if err := o.run(t.Context(), &said); err != nil {
			t.Fatal(err)
		}
		digests = append(digests, must(remote.Head(must(name.NewTag(repository+tag)))).Digest)
		if !strings.Contains(said.String(), "image.digest="+digests[0].String()) {
			t.Errorf("the registry has %v, and the builder said:\n%s", digests, &said)
		}
	}

	image := must(remote.Image(must(name.NewTag(repository+":7")), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: "arm64"})))
	if err := validate.Image(image); err != nil {
		t.Error(err)
	}
	files, archive := map[string]string{}, tar.NewReader(mutate.Extract(image))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		files[header.Name] = string(must(io.ReadAll(archive)))
	}
	if bundle := files["etc/ssl/certs/ca-certificates.crt"]; !x509.NewCertPool().AppendCertsFromPEM([]byte(bundle)) || strings.Count(bundle, "BEGIN") < 100 {
		t.Error("the image lacks the public authorities")
	}
	sbom := string(must(os.ReadFile(filepath.Join(o.out, "driftaudit_linux_arm64.spdx.json"))))
	if files["sbom.spdx.json"] != sbom || !strings.Contains(sbom, "pkg:golang/stdlib@1.") {
		t.Errorf("the SBOM is not in the image, or lacks Go's own library:\n%s", sbom)
	}
}

func TestANameWithNoRegistryIsRefused(t *testing.T) {
	for _, target := range []string{"driftaudit", "team/driftaudit:1", "registry.invalid/Drift Audit"} {
		if err := (options{push: target, version: "1"}).run(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "is not REGISTRY/") {
			t.Errorf("%s: %v", target, err)
		}
	}
}
