package directory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/google/go-jsonnet"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/gitsource/internal/manifest"
	"github.com/driftaudit/driftaudit/gitsource/spec"
)

func jsonnetRenderer() string { return "Jsonnet " + strings.TrimPrefix(jsonnet.Version(), "v") }

func (w *walker) evaluate(file string) ([]job.Manifest, error) {
	imports := &importer{files: w.files, search: []string{w.job.Dir()}, read: map[string]jsonnet.Contents{}}
	for _, lib := range w.options.Jsonnet.Libs {
		dir, err := job.Join(".", lib)
		if err != nil {
			return nil, err
		}
		// Jsonnet searches the last library first.
		imports.search = slices.Insert(imports.search, 0, dir)
	}
	vm := jsonnet.MakeVM()
	vm.SetTraceOut(io.Discard)
	vm.Importer(imports)
	w.bind(w.options.Jsonnet.TLAs, vm.TLAVar, vm.TLACode)
	w.bind(w.options.Jsonnet.ExtVars, vm.ExtVar, vm.ExtCode)

	output, err := vm.EvaluateFile(file)
	if imports.failure != nil {
		return nil, imports.failure
	}
	if err != nil {
		return nil, summarize(err)
	}
	return readOutput(output, file)
}

func (w *walker) bind(variables []spec.JsonnetVar, asText, asCode func(name, value string)) {
	for _, variable := range variables {
		value := w.job.Expand(w.files.Host, variable.Value)
		if variable.Code {
			asCode(variable.Name, value)
		} else {
			asText(variable.Name, value)
		}
	}
}

// summarize keeps the message and the innermost place, and drops the quoted source, which may hold a secret.
func summarize(err error) error {
	message, rest, _ := strings.Cut(err.Error(), "\n")
	if place := strings.Fields(rest); strings.HasPrefix(message, "RUNTIME ERROR: ") && len(place) > 0 {
		message = strings.TrimPrefix(message, "RUNTIME ERROR: ") + " at " + place[0]
	}
	return errors.New(message)
}

func readOutput(output, file string) ([]job.Manifest, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(output)); err != nil {
		return nil, err
	}
	var documents []json.RawMessage
	if json.Unmarshal(compact.Bytes(), &documents) != nil {
		return manifest.FromJSON(compact.Bytes(), file)
	}
	var manifests []job.Manifest
	for i, document := range documents {
		if string(document) == "null" {
			continue
		}
		objects, err := manifest.FromJSON(document, file)
		if err != nil {
			return nil, fmt.Errorf("element %d: %w", i+1, err)
		}
		manifests = append(manifests, objects...)
	}
	return manifests, nil
}

type importer struct {
	files  job.Files
	search []string
	// read keeps each file's Contents, because Jsonnet demands the same value every time.
	read map[string]jsonnet.Contents
	// failure keeps an error's identity, which Jsonnet would flatten to text.
	failure error
}

func (m *importer) Import(from, name string) (jsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return jsonnet.Contents{}, "", fmt.Errorf("the import %s leads outside the repository", name)
	}
	missing := fmt.Errorf("the import %s does not exist", name)
	for _, dir := range append([]string{path.Dir(from)}, m.search...) {
		file, err := job.Join(dir, name)
		if err != nil {
			missing = fmt.Errorf("the import %s is not found within the repository", name)
			continue
		}
		if contents, ok := m.read[file]; ok {
			return contents, file, nil
		}
		data, err := m.files.Read(file)
		if isAbsent(err) {
			continue
		}
		m.read[file], m.failure = jsonnet.MakeContentsRaw(data), err
		return m.read[file], file, err
	}
	return jsonnet.Contents{}, "", missing
}
