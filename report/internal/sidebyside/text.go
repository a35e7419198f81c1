package sidebyside

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/report/internal/present"
)

// obviousText cannot be taken for a number, and has no space at either end.
var obviousText = regexp.MustCompile(`^(?:[A-Za-z/]|\d+[A-Za-z%]+$)(?:[ -~]*[!-~])?$`)

// asText writes a value as it would look in a manifest.
func asText(raw json.RawMessage) string {
	if present.Absent(raw) {
		return ""
	}
	var text string
	if json.Unmarshal(raw, &text) == nil && (strings.Contains(strings.TrimSpace(text), "\n") || isObvious(text)) {
		return present.Masks(text)
	}
	if first := raw[0]; first == '{' || first == '[' {
		if block, err := asYAML(raw); err == nil {
			return present.Masks(block)
		}
	}
	return present.Value(raw)
}

func isObvious(text string) bool {
	isKeyword := text == "true" || text == "false" || text == "null"
	return obviousText.MatchString(text) && !isKeyword
}

func asYAML(raw json.RawMessage) (string, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(raw, &root); err != nil {
		return "", err
	}
	dropStyle(&root)
	var block strings.Builder
	encoder := yaml.NewEncoder(&block)
	encoder.SetIndent(2)
	if err := encoder.Encode(&root); err != nil {
		return "", err
	}
	return strings.TrimSuffix(block.String(), "\n"), nil
}

func dropStyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		dropStyle(child)
	}
}
