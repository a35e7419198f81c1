package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

func writeJSON(w io.Writer, res *result.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(res)
}

// ReadJSON reads a report.json of this or any earlier release.
func ReadJSON(r io.Reader) (*result.Result, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return parseJSON(text)
}

const maxBaselineSize = 256 << 20

// LoadBaseline reads a report.json, or the one in a folder. Where there is none, its error wraps fs.ErrNotExist.
func LoadBaseline(path string) (*result.Result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, JSON.FileName())
	}
	text, err := textfile.ReadFileUpTo(path, maxBaselineSize)
	if err != nil {
		return nil, fmt.Errorf("read the baseline: %w", err)
	}
	res, err := parseJSON(text)
	if err == nil {
		err = checkWhole(res)
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", path, err)
	}
	return res, nil
}

// checkWhole refuses a part of a report, against which every finding would seem new.
func checkWhole(res *result.Result) error {
	switch {
	case res.Run.Time.IsZero():
		return errors.New("not a whole report.json: it has no run.time")
	case res.Applications == nil:
		return errors.New("not a whole report.json: it has no applications")
	case res.Findings == nil:
		return errors.New("not a whole report.json: it has no findings")
	}
	return nil
}

func parseJSON(text []byte) (*result.Result, error) {
	var res result.Result
	if err := json.Unmarshal(text, &res); err != nil {
		return nil, whyUnreadable(text, err)
	}
	if err := checkSchemaVersion(res.SchemaVersion); err != nil {
		return nil, err
	}
	return &res, nil
}

// whyUnreadable prefers to blame the version: a newer report may well have fields of other types.
func whyUnreadable(text []byte, err error) error {
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		return fmt.Errorf("not a whole report.json: line %d: %w", line, err)
	}
	var head struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if json.Unmarshal(text, &head) == nil && head.SchemaVersion > result.SchemaVersion {
		return checkSchemaVersion(head.SchemaVersion)
	}
	return fmt.Errorf("not a report.json: %w", err)
}

func checkSchemaVersion(version int) error {
	switch {
	case version < 1:
		return errors.New("not a report.json: it has no schemaVersion")
	case version > result.SchemaVersion:
		return fmt.Errorf("its schemaVersion is %d, and this release reads up to %d: upgrade driftaudit", version, result.SchemaVersion)
	}
	return nil
}
