package mask

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// walker masks one object.
type walker struct {
	masker  *Masker
	changed bool
}

// object masks a whole Kubernetes object, as against a part of one.
func (w *walker) object(content kube.Content) {
	kind := kube.String(content, "kind")
	switch {
	case kind == "Secret":
		w.foldedSecret(content)
	case strings.HasSuffix(kind, "List"):
		for _, item := range kube.List(content, "items") {
			if item := kube.Map(item); kind == "SecretList" || kube.String(item, "kind") == "Secret" {
				w.foldedSecret(item)
			}
		}
	}
	w.entries(content, "")
}

// value gives node masked. The name is the nearest one above it.
func (w *walker) value(node any, name string) any {
	switch node := node.(type) {
	case kube.Content:
		w.entries(node, name)
	case []any:
		w.items(node, name)
	case string:
		if masked := w.text(node, name); masked != node {
			w.changed = true
			return masked
		}
	case int64, float64:
		if endsWith(name, "password") && isSecret(credential, fmt.Sprint(node)) {
			w.changed = true
			return w.masker.hide(fmt.Sprint(node))
		}
	}
	return node
}

func (w *walker) entries(entries kube.Content, parent string) {
	if entries["kind"] == "Secret" {
		w.nestedSecret(entries)
	}
	for key, child := range entries {
		if holdsNoValues(key, parent) {
			continue
		}
		name := key
		if key == "value" || key == "string" {
			name = nameOfPair(entries, parent)
		}
		before := w.changed
		w.changed = false
		if masked := w.value(child, name); w.changed {
			entries[key] = masked
		}
		w.changed = w.changed || before
	}
}

func (w *walker) items(items []any, name string) {
	flag := ""
	for i, item := range items {
		text, _ := item.(string)
		if flag != "" && !strings.HasPrefix(text, "-") && suspect(flag) != harmless {
			items[i] = w.value(item, flag)
		} else {
			items[i] = w.value(item, name)
		}
		if flag = ""; strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") {
			flag = text
		}
	}
}

func (w *walker) text(text, name string) string {
	switch {
	case name == kube.LastAppliedAnnotation:
		return w.lastApplied(text, false)
	case name == "message":
		return scrub(text, w.masker.hide)
	case isSecret(suspect(name), text) && !isURL(text), isEncodedPrivateKey(text):
		return w.masker.hide(text)
	case strings.HasPrefix(text, "{") && strings.Contains(text, `"Secret"`):
		if content, err := kube.Decode([]byte(text)); err == nil {
			return w.embedded(text, content)
		}
	}
	return scan(text, w.masker.hide)
}

// embedded masks content, which was decoded from text, and encodes it again only if that changed it.
func (w *walker) embedded(text string, content kube.Content) string {
	inner := walker{masker: w.masker}
	if inner.object(content); !inner.changed {
		return text
	}
	return w.encodeLike(text, content)
}

func (w *walker) encodeLike(text string, content kube.Content) string {
	encoded, err := json.Marshal(content)
	if err != nil {
		return w.masker.hide(text)
	}
	if strings.HasSuffix(text, "\n") {
		return string(encoded) + "\n"
	}
	return string(encoded)
}

// holdsNoValues names the parts that only describe or select objects. Masks there would break the audit.
func holdsNoValues(key, parent string) bool {
	switch key {
	case "managedFields", "labels":
		return parent == "metadata"
	case "matchLabels", "nodeSelector", "openAPIV3Schema", "ignoreDifferences":
		return true
	}
	return parent == "data" && strings.HasPrefix(key, "resource.customizations")
}

// nameOfPair gives the name that goes with a "value": that of an env entry, a Helm parameter or a patch.
func nameOfPair(entries kube.Content, parent string) string {
	for _, key := range [...]string{"name", "key", "path"} {
		if name := kube.String(entries, key); name != "" {
			return name
		}
	}
	return parent
}
