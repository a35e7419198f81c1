// Package promised_test holds the exported Go API to that of the release in testdata.
package promised_test

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/driftaudit/driftaudit"

var release = flag.String("release", "", "a checkout of a new release, whose API is to be stored in testdata")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// exported loads the packages of a checkout that another module can import.
func exported(t *testing.T, checkout string) []*types.Package {
	t.Helper()
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles, Dir: checkout}, "./...")
	must(t, err)
	var paths []string
	for _, p := range listed {
		if p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.PkgPath+"/", "/internal/") {
			paths = append(paths, p.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: checkout}, paths...)
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load")
	}
	var all []*types.Package
	for _, p := range loaded {
		all = append(all, p.Types)
	}
	return all
}

func store(t *testing.T, api []*types.Package) {
	t.Helper()
	for _, p := range api {
		var export bytes.Buffer
		must(t, gcexportdata.Write(&export, token.NewFileSet(), p)) // With no files, it holds no path of the checkout.
		name := strings.ReplaceAll(strings.TrimPrefix(p.Path(), module+"/"), "/", ".") + ".export"
		must(t, os.WriteFile(filepath.Join("testdata", name), export.Bytes(), 0o600))
	}
}

func stored(t *testing.T) []*types.Package {
	t.Helper()
	files, err := filepath.Glob("testdata/*.export")
	if err != nil || len(files) == 0 {
		t.Fatalf("testdata holds no API: %v", err)
	}
	var api []*types.Package
	imports := map[string]*types.Package{}
	for _, file := range files {
		export, err := os.ReadFile(file)
		must(t, err)
		path := module + "/" + strings.ReplaceAll(strings.TrimSuffix(filepath.Base(file), ".export"), ".", "/")
		p, err := gcexportdata.Read(bytes.NewReader(export), token.NewFileSet(), imports, path)
		must(t, err)
		api = append(api, p)
	}
	return api
}

func breaks(before, after []*types.Package) []string {
	var messages []string
	for _, change := range apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: before}, &apidiff.Module{Path: module, Packages: after}).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

func TestAProgramWrittenForTheReleaseStillCompiles(t *testing.T) {
	if *release != "" {
		store(t, exported(t, *release))
	}
	for _, message := range breaks(stored(t), exported(t, "../..")) {
		t.Error(message)
	}
}

func TestABreakIsSeen(t *testing.T) {
	changed := stored(t)
	changed[0] = types.NewPackage(changed[0].Path(), changed[0].Name())
	if len(breaks(stored(t), changed)) == 0 {
		t.Errorf("emptying %s passes for compatible", changed[0].Path())
	}
}
