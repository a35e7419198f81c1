package argocd

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/internal/argoversion"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// IgnoreAnnotation is an ignore rule for the resource in Git that has it.
const IgnoreAnnotation = kube.ArgoCDPrefix + "ignore-differences"

// AnnotationRule reads the rule that a target's annotation makes, or gives nil where it has none. The rule of an
// annotation that Argo CD passes over has no entries, and says why in Void.
func (s *Settings) AnnotationRule(app *Application, target *Target) *Rule {
	text := kube.String(target.Content, "metadata", "annotations", IgnoreAnnotation)
	if text == "" {
		return nil
	}
	key := target.Key
	rule := &Rule{
		Selector:  Selector{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name},
		ID:        app.ID() + ":annotation:" + strings.Join([]string{key.Group, key.Kind, key.Namespace, key.Name}, "/"),
		DefinedIn: fmt.Sprintf("the annotation %s on %s", IgnoreAnnotation, key),
		Annotated: target,
	}
	var read struct {
		JSONPointers []string `json:"jsonPointers"`
	}
	err := yaml.Unmarshal([]byte(text), &read)
	// What was meant is only for the fix.
	_ = yaml.Unmarshal([]byte(text), &rule.Meant)
	if encoded, err := yaml.YAMLToJSON([]byte(text)); err == nil {
		rule.UnknownKeys = unknownKeys(encoded, []string{"jsonPointers"})
	}
	switch {
	case !argoversion.IgnoreAnnotation.In(s.Version):
		rule.Void = fmt.Sprintf("Argo CD reads it from %s on, and this is %s", argoversion.IgnoreAnnotation.Releases(), s.Version)
	case err != nil:
		rule.Void = "its value must be YAML with a list under jsonPointers"
	case len(read.JSONPointers) == 0 && len(rule.UnknownKeys) > 0:
		rule.Void = "it takes jsonPointers only, not " + strings.Join(rule.UnknownKeys, " or ")
	case len(read.JSONPointers) == 0:
		rule.Void = "it has no jsonPointers"
	default:
		rule.JSONPointers = read.JSONPointers
	}
	return rule
}
