package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// HideFreeForm has Object also mask, from now on, every value that people write as they please: ConfigMap data,
// variables, arguments, annotations, Helm values and any text of several lines.
func (m *Masker) HideFreeForm() { m.freeForm.Store(true) }

// HidesFreeForm reports whether HideFreeForm was called.
func (m *Masker) HidesFreeForm() bool { return m.freeForm.Load() }

// argoCDSettings are the ConfigMaps by which an audit knows how Argo CD compares and connects.
var argoCDSettings = []string{"argocd-cm", "argocd-cmd-params-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"}

// freeFormWalker masks the free-form values of one object, whose credentials have been masked.
type freeFormWalker struct{ walker }

func (w *freeFormWalker) object(content kube.Content) {
	key, _ := kube.KeyOf(content)
	for name, child := range content {
		switch isData := name == "data" || name == "binaryData" || name == "stringData"; {
		case isData && key.Kind == "ConfigMap" && slices.Contains(argoCDSettings, key.Name):
		case isData:
			content[name] = w.all(child, w.hide)
		case key.Kind != "CustomResourceDefinition" || name == "metadata":
			content[name] = w.field(name, child, content)
		}
	}
}

// field gives a map's entry masked.
func (w *freeFormWalker) field(name string, node any, siblings kube.Content) any {
	_, isList := node.([]any)
	switch name {
	case "managedFields", "labels", "matchLabels", "ignoreDifferences":
		return node
	case "annotations", "commonAnnotations":
		for annotation, value := range kube.Map(node) {
			kube.Map(node)[annotation] = w.all(value, func(text string) string { return w.annotation(annotation, text) })
		}
		return node
	case "args", "command", "extraArgs":
		return w.all(node, w.argument)
	case "message":
		return w.all(node, withoutQuotedValues)
	case "valuesObject", "patch":
		return w.all(node, w.hide)
	case "values": // As a list, they are a selector's.
		if !isList {
			return w.all(node, w.hide)
		}
	case "value", "string", "array", "map":
		if siblings["name"] != nil {
			return w.all(node, w.hide)
		}
	}
	return w.below(node)
}

func (w *freeFormWalker) below(node any) any {
	switch node := node.(type) {
	case kube.Content:
		if node["apiVersion"] != nil && node["kind"] != nil {
			w.object(node)
			break
		}
		for name, child := range node {
			node[name] = w.field(name, child, node)
		}
	case []any:
		for i, item := range node {
			node[i] = w.below(item)
		}
	case string:
		if strings.Contains(strings.TrimSpace(node), "\n") {
			return w.all(node, w.hide)
		}
	}
	return node
}

// all gives node with each text in it replaced.
func (w *freeFormWalker) all(node any, replace hider) any {
	switch node := node.(type) {
	case kube.Content:
		for name, child := range node {
			node[name] = w.all(child, replace)
		}
	case []any:
		for i, item := range node {
			node[i] = w.all(item, replace)
		}
	case string:
		masked := replace(node)
		w.changed = w.changed || masked != node
		return masked
	}
	return node
}

// hide leaves switches, as a finding may hang on whether "true" is spelt as a text.
func (w *freeFormWalker) hide(text string) string {
	if text == "true" || text == "false" {
		return text
	}
	return concealer{masker: w.masker}.hide(text)
}

func (w *freeFormWalker) annotation(name, text string) string {
	if strings.HasPrefix(name, kube.ArgoCDPrefix) || strings.Contains(name, "helm.sh/") {
		return text
	}
	if name != kube.LastAppliedAnnotation {
		return w.hide(text)
	}
	applied, err := kube.Decode([]byte(text))
	if err != nil {
		return w.hide(text)
	}
	inner := freeFormWalker{walker{masker: w.masker}}
	if inner.object(applied); !inner.changed {
		return text
	}
	return w.encodeLike(text, applied)
}

var flagName = regexp.MustCompile(`^--[a-z][a-z.-]*(=|$)`)

// argument keeps a flag's name, so that a finding can still say which flag changed.
func (w *freeFormWalker) argument(text string) string {
	name := flagName.FindString(text)
	return name + w.hide(text[len(name):])
}

var quotedValue = regexp.MustCompile(`(?s)((?:Invalid|Unsupported|Duplicate) value: )(?:` + quotedString + `|[\w.&\[\]]*\{.*\}|\[".*"\])`)

func withoutQuotedValues(message string) string {
	return quotedValue.ReplaceAllString(message, "${1}"+removed)
}
