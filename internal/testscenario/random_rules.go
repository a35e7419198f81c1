package testscenario

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// listKeys identify items. A rule that takes one out makes Argo CD's comparison fail, and leaves no verdict to predict.
var listKeys = []string{"name", "port", "containerPort"}

// step is one step down an object: a field, or an item with its index and perhaps its name.
type step struct {
	token, name string
}

func (s step) isItem() bool {
	_, err := strconv.Atoi(s.token)
	return err == nil
}

// ignored picks a node for a rule: the field, or something inside one of its values.
func (g generator) ignored(k kind, pointer string) []step {
	var path []step
	for _, token := range tokensOf(pointer) {
		path = append(path, step{token: token})
	}
	for node := pick(g, k.Fields[pointer]); g.percent(65); {
		fields := slices.DeleteFunc(slices.Sorted(maps.Keys(kube.Map(node))), func(name string) bool { return slices.Contains(listKeys, name) })
		switch items := kube.List(node); {
		case len(items) > 0:
			index := g.IntN(len(items))
			node, path = items[index], append(path, step{strconv.Itoa(index), kube.String(items[index], "name")})
		case len(fields) > 0:
			name := pick(g, fields)
			node, path = kube.Get(node, name), append(path, step{token: name})
		}
	}
	return path
}

func pointerTo(path []step) string {
	var pointer strings.Builder
	for _, s := range path {
		pointer.WriteString("/" + strings.ReplaceAll(s.token, "/", "~1"))
	}
	return pointer.String()
}

func (g generator) expressionFor(path []step) string {
	parts := make([]string, len(path))
	for i, s := range path {
		switch {
		case !s.isItem():
			parts[i] = fmt.Sprintf(".[%q]", s.token)
		case s.name != "" && g.percent(60):
			parts[i] = fmt.Sprintf(".[]? | select(.name == %q)", s.name)
		default:
			parts[i] = pick(g, []string{".[]", ".[]?", ".[" + s.token + "]"})
		}
	}
	return strings.Join(parts, " | ")
}

func (g generator) rule(k kind, pointer string) kube.Content {
	rule, chance := kube.Content{}, g.IntN(100)
	switch {
	case chance < 35 || chance >= 95:
		rule["jsonPointers"] = []string{pointerTo(g.ignored(k, pointer))}
	case chance < 65:
		rule["jqPathExpressions"] = []string{g.expressionFor(g.ignored(k, pointer))}
	}
	if chance >= 65 {
		rule["managedFieldsManagers"] = managers[g.IntN(len(managers)):]
	}
	return rule
}

func (g generator) systemRules() map[string]string {
	const prefix = "resource.customizations."
	settings := map[string]string{}
	for range 3 {
		k := pick(g, g.kinds)
		key, _ := kube.KeyOf(k.Base)
		settings[prefix+"ignoreDifferences."+strings.TrimPrefix(key.Group+"_"+key.Kind, "_")] = encode(g.rule(k, pick(g, k.pointers())))
	}
	if g.percent(30) {
		settings[prefix+"ignoreDifferences.all"] = "managedFieldsManagers: [autoscaler]"
	}
	if g.percent(50) {
		settings[prefix+"knownTypeFields.example.com_Gadget"] = "[{field: spec.template.spec, type: core/v1/PodSpec}]"
	}
	return settings
}
