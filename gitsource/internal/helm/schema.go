package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// validate stands in for Helm's validation, which follows references to any file or URL and quotes the values.
func validate(parent *chart.Chart, values Values, refuseExternal bool) error {
	schema, external := compile(parent.Schema)
	if external != "" && refuseExternal {
		return fmt.Errorf("the schema of the chart %s refers to %s, which Helm refuses from 4.3.3 on: set helm.skipSchemaValidation", parent.Name(), job.Redact(external))
	}
	if schema != nil {
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			broken := violations(invalid)
			slices.Sort(broken)
			return fmt.Errorf("the values break the schema of the chart %s: %s", parent.Name(), strings.Join(slices.Compact(broken), "; "))
		}
	}
	for _, subchart := range parent.Dependencies() {
		if inner, ok := values[subchart.Name()].(Values); ok {
			if err := validate(subchart, inner, refuseExternal); err != nil {
				return err
			}
		}
	}
	return nil
}

// compile gives nil for a schema that does not stand alone, and the file or URL that it refers to. Not checking it changes no output.
func compile(text []byte) (schema *jsonschema.Schema, external string) {
	const name = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, ""
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if compiler.AddResource(name, document) != nil {
		return nil, ""
	}
	schema, err = compiler.Compile(name)
	// Helm takes a URN for a schema that allows everything.
	if unloaded, ok := errors.AsType[*jsonschema.LoadURLError](err); ok && !strings.HasPrefix(unloaded.URL, "urn:") {
		external = unloaded.URL
	}
	return schema, external
}

func violations(invalid *jsonschema.ValidationError) []string {
	var found []string
	for _, cause := range invalid.Causes {
		found = append(found, violations(cause)...)
	}
	if len(found) > 0 {
		return found
	}
	place := "." + strings.Join(invalid.InstanceLocation, ".")
	switch rule := invalid.ErrorKind.(type) {
	case *kind.Required:
		return []string{place + " lacks " + strings.Join(rule.Missing, ", ")}
	case *kind.AdditionalProperties:
		return []string{place + " may not have " + strings.Join(slices.Sorted(slices.Values(rule.Properties)), ", ")}
	case *kind.Type:
		return []string{place + " is of type " + rule.Got + ", not " + strings.Join(rule.Want, " or ")}
	}
	return []string{place + " breaks its rule " + strings.Join(invalid.ErrorKind.KeywordPath(), "/")}
}
