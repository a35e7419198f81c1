package artifact

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/gitsource/internal/memo"
)

const maxIndexSize = 128 << 20

// parsing lets one whole index be parsed at a time, since that takes many times its size in memory.
var parsing sync.Mutex

// index is a chart repository's index.yaml.
type index struct {
	text   []byte
	charts memo.Map[string, []release]
	whole  memo.Map[struct{}, map[string][]release]
}

type release struct {
	Version string   `json:"version"`
	Digest  string   `json:"digest"`
	URLs    []string `json:"urls"`
}

// releases parses only the chart's own part of an index that is laid out as Helm writes it: public ones are tens of
// megabytes.
func (i *index) releases(ctx context.Context, chart string) ([]release, error) {
	return i.charts.Get(ctx, chart, func() ([]release, error) {
		var part map[string][]release
		if yaml.Unmarshal(section(i.text, chart), &part) == nil && len(part[chart]) > 0 {
			return part[chart], nil
		}
		all, err := i.whole.Get(ctx, struct{}{}, i.parse)
		return all[chart], err
	})
}

func (i *index) parse() (map[string][]release, error) {
	parsing.Lock()
	defer parsing.Unlock()
	var whole struct {
		APIVersion string               `json:"apiVersion"`
		Entries    map[string][]release `json:"entries"`
	}
	if yaml.Unmarshal(i.text, &whole) != nil || (whole.APIVersion == "" && whole.Entries == nil) {
		return nil, errors.New("its index.yaml is not the index of a chart repository")
	}
	return whole.Entries, nil
}

// section cuts out "  chart:" and the list below it.
func section(text []byte, chart string) []byte {
	heading := []byte("\n  " + chart + ":\n")
	start := bytes.Index(text, heading)
	if start < 0 {
		return nil
	}
	end := start + len(heading)
	for line := range bytes.Lines(text[end:]) {
		trimmed := bytes.TrimSpace(line)
		hasContent := len(trimmed) > 0 && trimmed[0] != '#'
		belongsToChart := bytes.HasPrefix(line, []byte("   ")) || bytes.HasPrefix(line, []byte("  -"))
		if hasContent && !belongsToChart {
			break
		}
		end += len(line)
	}
	return text[start:end]
}
