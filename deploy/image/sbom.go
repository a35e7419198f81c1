package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// These are the parts of SPDX 2.3 that a list of Go modules needs.
type (
	document struct {
		Version       string         `json:"spdxVersion"`
		DataLicense   string         `json:"dataLicense"`
		ID            string         `json:"SPDXID"`
		Name          string         `json:"name"`
		Namespace     string         `json:"documentNamespace"`
		Creation      creation       `json:"creationInfo"`
		Packages      []module       `json:"packages"`
		Relationships []relationship `json:"relationships"`
	}
	creation struct {
		Created  string   `json:"created"`
		Creators []string `json:"creators"`
	}
	module struct {
		ID            string      `json:"SPDXID"`
		Name          string      `json:"name"`
		Version       string      `json:"versionInfo"`
		Download      string      `json:"downloadLocation"`
		FilesAnalyzed bool        `json:"filesAnalyzed"`
		References    []reference `json:"externalRefs"`
	}
	reference struct {
		Category string `json:"referenceCategory"`
		Type     string `json:"referenceType"`
		Locator  string `json:"referenceLocator"`
	}
	relationship struct {
		From string `json:"spdxElementId"`
		Type string `json:"relationshipType"`
		To   string `json:"relatedSpdxElement"`
	}
)

// describe lists the modules that the linker recorded in the binary.
func (c contents) describe() ([]byte, error) {
	info, err := buildinfo.Read(bytes.NewReader(c.binary))
	if err != nil {
		return nil, err
	}
	sbom := document{
		Version: "SPDX-2.3", DataLicense: "CC0-1.0", ID: "SPDXRef-DOCUMENT", Name: "driftaudit " + c.version + " " + c.platform.String(),
		Namespace: fmt.Sprintf("https://spdx.org/spdxdocs/driftaudit-%x", sha256.Sum256(c.binary)),
		Creation:  creation{Created: c.created.Format(time.RFC3339), Creators: []string{"Tool: driftaudit-" + c.version}},
	}
	add := func(from, relation, path, version string) (id string) {
		id = fmt.Sprintf("SPDXRef-Package-%d", len(sbom.Packages))
		locator := "pkg:golang/" + path + "@" + strings.ReplaceAll(version, "+", "%2B")
		sbom.Packages = append(sbom.Packages, module{
			ID: id, Name: path, Version: version, Download: "NOASSERTION", References: []reference{{"PACKAGE-MANAGER", "purl", locator}},
		})
		sbom.Relationships = append(sbom.Relationships, relationship{from, relation, id})
		return id
	}
	program := add(sbom.ID, "DESCRIBES", info.Main.Path, c.version)
	add(program, "DEPENDS_ON", "stdlib", strings.TrimPrefix(info.GoVersion, "go"))
	for _, dependency := range info.Deps {
		dependency = cmp.Or(dependency.Replace, dependency)
		add(program, "DEPENDS_ON", dependency.Path, dependency.Version)
	}
	return json.MarshalIndent(sbom, "", "  ")
}
