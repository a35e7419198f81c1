package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

const customizations = "resource.customizations"

var overrideTypes = []string{"ignoreDifferences", "ignoreResourceUpdates", "knownTypeFields", "health", "useOpenLibs", "actions"}

// readOverrides reads both forms. For one key and type the split form replaces the old one.
func (s *Settings) readOverrides() {
	var old map[string]struct {
		IgnoreDifferences     string           `json:"ignoreDifferences"`
		IgnoreResourceUpdates string           `json:"ignoreResourceUpdates"`
		KnownTypeFields       []knownTypeField `json:"knownTypeFields"`
	}
	s.decode(customizations, &old)
	rules := map[string]*Rule{}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		override := old[key]
		if override.IgnoreDifferences != "" {
			rules[key] = systemRule(key, fmt.Sprintf("%s (%s)", customizations, key), override.IgnoreDifferences)
		}
		if err := yaml.Unmarshal([]byte(override.IgnoreResourceUpdates), &Entries{}); err != nil {
			s.Faults = append(s.Faults, Fault{customizations, fmt.Sprintf("the YAML of ignoreResourceUpdates for %s does not load: %s", key, err)})
		}
		s.setKnownTypes(customizations, key, override.KnownTypeFields)
	}
	for _, dataKey := range slices.Sorted(maps.Keys(s.Data)) {
		switch overrideType, key := s.splitKey(dataKey); overrideType {
		case "ignoreDifferences":
			rules[key] = systemRule(key, dataKey, s.Data[dataKey])
		case "knownTypeFields":
			var fields []knownTypeField
			s.decode(dataKey, &fields)
			s.setKnownTypes(dataKey, key, fields)
		case "ignoreResourceUpdates":
			// It never changes a diff, but is loaded with the rest.
			s.decode(dataKey, &Entries{})
		case "useOpenLibs":
			if _, err := strconv.ParseBool(s.Data[dataKey]); err != nil {
				s.Faults = append(s.Faults, Fault{dataKey, "it must be true or false"})
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(rules)) {
		s.Rules = append(s.Rules, rules[key])
	}
	if len(s.knownTypeFields["argoproj.io/Rollout"]) == 0 {
		s.knownTypeFields["argoproj.io/Rollout"] = []knownTypeField{{Field: "spec.template.spec", Type: "core/v1/PodSpec"}}
	}
}

// splitKey reads resource.customizations.<type>.<group>_<Kind> as a type and "group/Kind".
func (s *Settings) splitKey(dataKey string) (overrideType, key string) {
	rest, isOverride := strings.CutPrefix(dataKey, customizations+".")
	overrideType, target, complete := strings.Cut(rest, ".")
	switch {
	case !isOverride || !complete:
	case strings.Count(target, "_") > 1:
		s.Faults = append(s.Faults, Fault{dataKey, "it must end in <group>_<Kind> or <Kind>, with at most one underscore"})
	case !slices.Contains(overrideTypes, overrideType):
		s.Faults = append(s.Faults, Fault{dataKey, fmt.Sprintf("%q is none of %s", overrideType, strings.Join(overrideTypes, ", "))})
	case target == "all":
		return overrideType, "*/*"
	default:
		return overrideType, strings.Replace(target, "_", "/", 1)
	}
	return "", ""
}

func systemRule(key, settingKey, body string) *Rule {
	rule := &Rule{ID: "argocd-cm:" + key, SettingKey: settingKey, DefinedIn: "argocd-cm, key " + settingKey}
	encoded, err := yaml.YAMLToJSON([]byte(body))
	if err == nil {
		err = json.Unmarshal(encoded, &rule.Entries)
	}
	if err != nil {
		rule.Malformed = "its YAML does not load: " + err.Error()
	}
	rule.UnknownKeys = unknownKeys(encoded, entryKeys)
	group, kind, grouped := strings.Cut(key, "/")
	if !grouped {
		group, kind = "", key
	}
	rule.Group, rule.Kind = group, kind
	// Argo CD looks managers up under the literal keys "<group>/<Kind>" and "*/*" alone.
	rule.ManagersUnread = key != "*/*" && (!grouped || strings.ContainsAny(key, "*?[{"))
	rule.compile()
	return rule
}

// SplitKeyFor is the argocd-cm key of the ignore rule for a kind.
func SplitKeyFor(group, kind string) string {
	switch {
	case group == "*" && kind == "*":
		kind = "all"
	case group != "":
		kind = group + "_" + kind
	}
	return customizations + ".ignoreDifferences." + kind
}
