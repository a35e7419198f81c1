package mask

import "strings"

// hideSecretManifests masks the values of Secrets written as YAML inside a text: inline Helm values, a Kustomize patch
// or a ConfigMap of manifests. Such a text is often a template and not YAML, so it goes by indentation.
func hideSecretManifests(text string, hide hider) string {
	if !strings.Contains(text, "Secret") || !strings.Contains(text, "ata:") {
		return text
	}
	r := rewriter{text: text}
	for _, block := range secretDataEntries(text) {
		if block.rest < r.done {
			continue
		}
		if rest := text[block.rest:indexAnyFrom(text, block.rest, lineEnds)]; strings.HasPrefix(rest, "{") {
			if inside := strings.Trim(rest, "{} "); inside != "" && !isReference(rest) {
				r.replace(block.rest, block.rest+len(rest), "{"+hide(inside)+"}")
			}
			continue
		}
		start, end := blockAfter(text, block.rest, block.indent)
		hideEntries(&r, start, end, hide)
	}
	return r.String()
}

// hideEntries masks the value of each "key: value" in a span.
func hideEntries(r *rewriter, at, end int, hide hider) {
	text := r.text[:end]
	for at = indexFrom(text, at, ":"); at < end; at = indexFrom(text, at, ":") {
		valueStart, valueEnd := assignmentAt(text, at).value(text, lineEnds)
		if value := text[valueStart:valueEnd]; value != "" && value != removed && !isReference(value) {
			r.replace(valueStart, valueEnd, hide(value))
		}
		at = indexFrom(text, max(at, valueEnd), "\n")
	}
}

type dataEntry struct{ indent, rest int }

// secretDataEntries finds the "data:" and "stringData:" entries of the mappings that also have "kind: Secret".
func secretDataEntries(text string) []dataEntry {
	type mapping struct {
		indent   int
		isSecret bool
	}
	var open, owners []*mapping
	var entries []dataEntry
	at := 0
	for line := range strings.Lines(text) {
		start, indent := at, skip(line, 0, " -")
		at += len(line)
		key, value, isEntry := strings.Cut(line[indent:], ":")
		startsAnew := strings.Contains(line[:indent], "-")
		if !isEntry && !startsAnew || strings.HasPrefix(key, "#") {
			continue
		}
		for len(open) > 0 && (open[len(open)-1].indent > indent ||
			startsAnew && (open[len(open)-1].indent > indentOf(line) || strings.HasPrefix(line[indentOf(line):], "---"))) {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || open[len(open)-1].indent < indent {
			open = append(open, &mapping{indent: indent})
		}
		switch current := open[len(open)-1]; {
		case key == "kind":
			current.isSecret = strings.Trim(value, " \r\n\"'") == "Secret"
		case isEntry && (key == "data" || key == "stringData"):
			entries = append(entries, dataEntry{indent, skip(text, start+indent+len(key)+1, " ")})
			owners = append(owners, current)
		}
	}
	var secret []dataEntry
	for i, entry := range entries {
		if owners[i].isSecret {
			secret = append(secret, entry)
		}
	}
	return secret
}
