package kube

// Get follows map keys down from node, and gives nil where they lead nowhere.
func Get(node any, keys ...string) any {
	for _, key := range keys {
		entries, _ := node.(Content)
		node = entries[key]
	}
	return node
}

// String is Get for a string; it gives "" for anything else.
func String(node any, keys ...string) string {
	text, _ := Get(node, keys...).(string)
	return text
}

// Map is Get for a map; it gives nil for anything else.
func Map(node any, keys ...string) Content {
	entries, _ := Get(node, keys...).(Content)
	return entries
}

// List is Get for a list; it gives nil for anything else.
func List(node any, keys ...string) []any {
	items, _ := Get(node, keys...).([]any)
	return items
}

// Strings is List for the items that are strings.
func Strings(node any, keys ...string) []string {
	var texts []string
	for _, item := range List(node, keys...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Set stores value under the keys, and makes the maps on the way.
func Set(content Content, value any, keys ...string) {
	for _, key := range keys[:len(keys)-1] {
		next := Map(content, key)
		if next == nil {
			next = Content{}
			content[key] = next
		}
		content = next
	}
	content[keys[len(keys)-1]] = value
}

// LastApplied decodes the object's last-applied annotation, or gives nil where it is absent or unreadable.
func LastApplied(content Content) Content {
	recorded := []byte(String(content, "metadata", "annotations", LastAppliedAnnotation))
	if len(recorded) == 0 {
		return nil
	}
	applied, err := Decode(recorded)
	if err != nil || mayBeTooDeep(recorded) && cutBelow(applied, MaxDepth) {
		return nil
	}
	return applied
}
