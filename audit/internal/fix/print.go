package fix

import (
	"bytes"
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// A snippet is no help beyond this size, or this number of fields.
const maxPaste, mostPastedFields = 8 << 10, 500

// fragment is part of a manifest, or nothing where it would hold a masked value.
func fragment(title string, content kube.Content) []result.Snippet {
	encoded, err := yaml.Marshal(content)
	if err != nil || len(content) == 0 {
		return nil
	}
	if mask.Masked(string(encoded)) || len(encoded) > maxPaste {
		return nil
	}
	return []result.Snippet{{Title: title, Language: "yaml", Text: string(encoded)}}
}

// nested is a fragment with one value under its keys.
func nested(title string, value any, keys ...string) []result.Snippet {
	content := kube.Content{}
	kube.Set(content, value, keys...)
	return fragment(title, content)
}

func compactJSON(value any) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	// The value came from JSON, so it encodes.
	_ = encoder.Encode(value)
	return strings.TrimSpace(encoded.String())
}

// Brief writes a value for a sentence.
func Brief(value any) string {
	text := compactJSON(value)
	if mask.Masked(text) {
		return "a masked value"
	}
	if diff.HasLines(value) {
		return "a value of several lines"
	}
	if runes := []rune(text); len(runes) > 80 {
		return string(runes[:79]) + "…"
	}
	return text
}
