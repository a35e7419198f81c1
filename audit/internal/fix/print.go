package fix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/audit/internal/yamledit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// maxPaste is the size beyond which a snippet is no help.
const maxPaste = 8 << 10

// fragment is part of a manifest, or nothing where it would hold a masked value.
func fragment(title string, content kube.Content) []result.Snippet {
	text := yamledit.Encode(content)
	if len(content) == 0 || mask.Masked(text) || len(text) > maxPaste {
		return nil
	}
	return []result.Snippet{{Title: title, Language: "yaml", Text: text}}
}

// identified gives a fragment the kind and name that make it a patch, where they are known.
func identified(content kube.Content, key kube.Key, version string) kube.Content {
	if key.Name == "" || version == "" {
		return content
	}
	metadata := kube.Content{"name": key.Name}
	maps.Copy(metadata, kube.Map(content, "metadata"))
	if key.Namespace != "" {
		metadata["namespace"] = key.Namespace
	}
	content["apiVersion"], content["kind"], content["metadata"] = strings.TrimPrefix(key.Group+"/"+version, "/"), key.Kind, metadata
	return content
}

func asContent(rule argocd.Rule) kube.Content {
	// A rule is lists of strings.
	content, _ := kube.Decode([]byte(compactJSON(rule)))
	return content
}

func compactJSON(value any) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	// The value came from JSON, so it encodes.
	_ = encoder.Encode(value)
	return strings.TrimSpace(encoded.String())
}

// listed names the first few, and counts the rest.
func listed(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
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
