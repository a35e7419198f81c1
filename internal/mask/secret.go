package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// foldedSecret masks a Secret and moves its stringData into data, as the API server does.
func (w *walker) foldedSecret(secret kube.Content) {
	w.nestedSecret(secret)
	plain, ok := secret["stringData"].(kube.Content)
	data, isMap := secret["data"].(kube.Content)
	if !ok || !isMap && secret["data"] != nil {
		return
	}
	delete(secret, "stringData")
	w.changed = true
	if len(plain) == 0 {
		return
	}
	if data == nil {
		data = kube.Content{}
		secret["data"] = data
	}
	maps.Copy(data, plain)
}

// nestedSecret masks a Secret and keeps its shape, which the object around it stores as written.
func (w *walker) nestedSecret(secret kube.Content) {
	annotations := kube.Map(secret, "metadata", "annotations")
	for name, value := range annotations {
		text, _ := value.(string)
		masked := text
		switch {
		case name == kube.LastAppliedAnnotation:
			masked = w.lastApplied(text, true)
		case w.masker.isSensitive(name), copiesSecret(name, text, kube.Map(secret, "data")):
			masked = w.masker.hide(text)
		}
		if masked != text {
			annotations[name], w.changed = masked, true
		}
	}
	for _, field := range [...]string{"data", "stringData"} {
		if values := secret[field]; values != nil {
			secret[field] = w.secretValue(values, field == "data")
		}
	}
}

// secretValue masks every leaf. It hashes the decoded bytes, so that data and stringData agree.
func (w *walker) secretValue(node any, encoded bool) any {
	switch node := node.(type) {
	case nil:
		return nil
	case kube.Content:
		for key, child := range node {
			node[key] = w.secretValue(child, encoded)
		}
		return node
	case []any:
		for i, child := range node {
			node[i] = w.secretValue(child, encoded)
		}
		return node
	}
	value := fmt.Sprint(node)
	if encoded {
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			value = string(decoded)
		}
	}
	masked := w.masker.hide(value)
	w.changed = w.changed || masked != node
	return masked
}

// copiesSecret knows the annotations in which kapp, Fleet, OpenShift and others keep a Secret's contents.
func copiesSecret(name, text string, data kube.Content) bool {
	for _, ending := range [...]string{"/original", "/applied", "last-applied", "token-secret.value"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	const shortestTelling = 12
	for _, value := range data {
		if encoded, _ := value.(string); len(encoded) >= shortestTelling && !isMask(encoded) && strings.Contains(text, encoded) {
			return true
		}
	}
	return false
}

// lastApplied masks the object that the annotation records. One that cannot be read is masked whole.
func (w *walker) lastApplied(text string, onSecret bool) string {
	if !onSecret && !mayHoldSecret(text) && json.Valid([]byte(text)) {
		return text
	}
	applied, err := kube.Decode([]byte(text))
	if err != nil {
		return w.masker.hide(text)
	}
	inner := walker{masker: w.masker}
	if onSecret {
		inner.foldedSecret(applied)
	}
	if inner.object(applied); !inner.changed {
		return text
	}
	return w.encodeLike(text, applied)
}

// hints holds a part of everything that masking looks for. Most objects have none, and need no decoding.
var hints = []string{
	"pass", "pwd", "token", "secret", "key", "credential", "auth", "connection", "dockerconfig", "@", "message",
	"bearer", "basic ", "hook", "identified", "salt", "creds", strings.ToLower(encodedPEMStart),
}

func mayHoldSecret(text string) bool {
	if mayHoldToken(text) {
		return true
	}
	text = strings.ToLower(text)
	for _, hint := range hints {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}
