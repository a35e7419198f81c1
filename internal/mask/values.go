package mask

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Withheld stands for a value that was never given to us, such as a Secret's in a render by Argo CD. It compares with nothing.
const Withheld = prefix + noKey + "-0000000000000000"

// Values masks every text of an object in place, for one that may hold a secret anywhere. It keeps what names and
// selects objects, Kubernetes' own words and those that are public. Masking twice changes nothing.
func (m *Masker) Values(content kube.Content, public map[string]bool) {
	if kube.String(content, "kind") != "CustomResourceDefinition" {
		concealer{m, public}.value(content, nil)
	}
}

type concealer struct {
	masker *Masker
	public map[string]bool
}

// value gives node masked. The path has the names of the fields above it, and nothing for a list's items.
func (c concealer) value(node any, path []string) any {
	switch node := node.(type) {
	case kube.Content:
		for name, child := range node {
			if at := append(slices.Clip(path), name); slices.Equal(at, ownedFieldsPath) {
				node[name] = c.ownedFields(kube.Map(child), nil)
			} else {
				node[name] = c.value(child, at)
			}
		}
	case []any:
		for i, item := range node {
			node[i] = c.value(item, path)
		}
	case string:
		return c.text(node, path)
	}
	return node
}

func (c concealer) text(text string, path []string) string {
	switch name := path[len(path)-1]; {
	case isData(path):
		return c.hide(text)
	case name == kube.LastAppliedAnnotation:
		return c.lastApplied(text)
	case c.public[text] || isPlain(text, path):
		return text
	case name == "image":
		return c.image(text)
	}
	return c.hide(text)
}

// hide keeps a text comparable in which a part was masked with the same key.
func (c concealer) hide(text string) string {
	if own := prefix + c.masker.keyID + "-"; !isMask(text) && Masked(text) && !Masked(strings.ReplaceAll(text, own, "")) {
		return own + c.masker.hash("value", text)[:hashSize]
	}
	return c.masker.hide(text)
}

// image keeps the reference's shape, on which the default of imagePullPolicy depends.
func (c concealer) image(reference string) string {
	name, digest, hasDigest := strings.Cut(reference, "@")
	masked := c.hide(name)
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		tag := name[colon+1:]
		if tag != "latest" {
			tag = c.hide(tag)
		}
		masked = c.hide(name[:colon]) + ":" + tag
	}
	if hasDigest {
		masked += "@" + c.hide(digest)
	}
	return masked
}

func (c concealer) lastApplied(text string) string {
	applied, err := kube.Decode([]byte(text))
	if err != nil {
		return c.hide(text)
	}
	return (&walker{masker: c.masker}).encodeLike(text, kube.Map(c.value(applied, nil)))
}

var ownedFieldsPath = []string{"metadata", "managedFields", "fieldsV1"}

// ownedFields masks the keys and values by which managedFields name a list's items, as those items are masked.
func (c concealer) ownedFields(fields kube.Content, path []string) kube.Content {
	masked := kube.Content{}
	for step, below := range fields {
		at := path
		switch form, rest, _ := strings.Cut(step, ":"); {
		case form == "f":
			at = append(slices.Clip(path), rest)
		case len(path) > 0 && (form == "k" || form == "v"):
			item, err := kube.Decode([]byte(`{"item":` + rest + `}`))
			encoded, _ := json.Marshal(c.value(item["item"], path)) // It has just been decoded.
			if step = form + ":" + string(encoded); err != nil {
				continue
			}
		}
		masked[step] = c.ownedFields(kube.Map(below), at)
	}
	return masked
}
