package argoapi

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const (
	customizationsKey = "resource.customizations"
	crdKey            = "apiextensions.k8s.io/CustomResourceDefinition"
)

// UnseenSettings are the keys that bear on an audit and that the API does not give.
var UnseenSettings = []string{
	"resource.exclusions", "resource.inclusions", "resource.selectors", "resource.compareoptions",
	"resource.sensitive.mask.annotations", "controller.diff.server.side", "timeout.reconciliation",
}

// Settings is what the API tells of argocd-cm.
type Settings struct {
	Namespace string
	// Data has argocd-cm's keys.
	Data map[string]string
}

type override struct {
	// IgnoreDifferences is YAML.
	IgnoreDifferences string          `json:"ignoreDifferences,omitempty"`
	KnownTypeFields   json.RawMessage `json:"knownTypeFields,omitempty"`
}

// ignored is the lists of an ignore rule, by their names.
type ignored map[string][]string

// Settings writes the API's answer back as the keys from which Argo CD read it.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var answer struct {
		URL                 string                        `json:"url"`
		AppLabelKey         string                        `json:"appLabelKey"`
		TrackingMethod      string                        `json:"trackingMethod"`
		InstallationID      string                        `json:"installationID"`
		ControllerNamespace string                        `json:"controllerNamespace"`
		KustomizeOptions    struct{ BuildOptions string } `json:"kustomizeOptions"`
		ResourceOverrides   map[string]override           `json:"resourceOverrides"`
	}
	if err := c.get(ctx, settingsRoute, nil, &answer); err != nil {
		return Settings{}, err
	}
	// A bad token gets 200 too, with neither the namespace nor the ignore rules.
	if answer.ControllerNamespace == "" {
		return Settings{}, c.tokenRefused()
	}
	data, err := keysOf(answer.ResourceOverrides)
	if err != nil {
		return Settings{}, c.explain(err)
	}
	maps.Copy(data, map[string]string{
		"url": answer.URL, "application.instanceLabelKey": answer.AppLabelKey, "application.resourceTrackingMethod": answer.TrackingMethod,
		"installationID": answer.InstallationID, "kustomize.buildOptions": answer.KustomizeOptions.BuildOptions,
	})
	maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
	return Settings{Namespace: answer.ControllerNamespace, Data: data}, nil
}

// splittable matches what can end a ConfigMap's key. A glob can stand only in the old form.
var splittable = regexp.MustCompile(`^([A-Za-z0-9.-]+/)?[A-Za-z0-9]+$|^\*/\*$`)

func keysOf(overrides map[string]override) (map[string]string, error) {
	rules := map[string]ignored{}
	for key, given := range overrides {
		rule := ignored{}
		if err := yaml.Unmarshal([]byte(given.IgnoreDifferences), &rule); err != nil {
			return nil, fmt.Errorf("the ignore rule for %s does not load: %w", key, err)
		}
		rules[key] = rule
	}
	data := map[string]string{"resource.compareoptions": "ignoreResourceStatusField: " + takeStatusRule(rules)}
	old := map[string]override{}
	for key, rule := range rules {
		written := override{IgnoreDifferences: rule.yaml(), KnownTypeFields: overrides[key].KnownTypeFields}
		if !splittable.MatchString(key) {
			old[key] = written
			continue
		}
		suffix := strings.NewReplacer("*/*", "all", "/", "_").Replace(key)
		data[customizationsKey+".ignoreDifferences."+suffix] = written.IgnoreDifferences
		data[customizationsKey+".knownTypeFields."+suffix] = string(written.KnownTypeFields)
	}
	if len(old) == 0 {
		return data, nil
	}
	text, err := yaml.Marshal(old)
	data[customizationsKey] = string(text)
	return data, err
}

// takeStatusRule removes the pointers that Argo CD appends for ignoreResourceStatusField, and gives that option's value.
func takeStatusRule(rules map[string]ignored) string {
	take := func(key string, appended ...string) bool {
		pointers := rules[key]["jsonPointers"]
		own := len(pointers) - len(appended)
		if own < 0 || !slices.Equal(pointers[own:], appended) {
			return false
		}
		rules[key]["jsonPointers"] = pointers[:own]
		return true
	}
	switch {
	case take("*/*", "/status"):
		return "all"
	case take(crdKey, "/status"), take(crdKey, "/status", "/spec/preserveUnknownFields"):
		return "crd"
	}
	return "none"
}

func (rule ignored) yaml() string {
	maps.DeleteFunc(rule, func(_ string, entries []string) bool { return len(entries) == 0 })
	if len(rule) == 0 {
		return ""
	}
	text, _ := yaml.Marshal(rule) // Lists of strings always encode.
	return string(text)
}
