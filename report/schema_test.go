package report_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

const schemaPath = "../docs/report.schema.json"

func TestTheSchemaDescribesTheTypes(t *testing.T) {
	d := newDescriber(t)
	root := d.object(reflect.TypeFor[result.Result]())
	root.Dialect, root.Title, root.Definitions = "https://json-schema.org/draft/2020-12/schema", "driftaudit report.json", d.definitions
	root.Description += " Within a schemaVersion, fields are added and never removed or changed: pass over those that you do not know."
	root.Properties["schemaVersion"] = &schema{Const: result.SchemaVersion}
	golden(t, schemaPath, append(must(json.MarshalIndent(root, "", "  "))(t), '\n'))
}

func TestReportsAreValid(t *testing.T) {
	published := must(jsonschema.NewCompiler().Compile(schemaPath))(t)
	validate := func(text []byte) error {
		return published.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))(t))
	}
	for name, res := range map[string]*result.Result{
		"story": story(t), "empty": {}, "fleet": fleet(t, 20, 60), "awkward": awkward(t),
		"one team": report.ForTeams(story(t), []string{"team-ledger"}), "no team": report.ForTeams(story(t), nil),
	} {
		if err := validate(encode(t, res, report.JSON)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for good, bad := range map[string]string{`"severity": "high"`: `"severity": "urgent"`, `"totals"`: `"sums"`, `"resources": 12`: `"resources": "12"`} {
		if validate(bytes.Replace(encode(t, story(t), report.JSON), []byte(good), []byte(bad), 1)) == nil {
			t.Errorf("the schema takes %s", bad)
		}
	}
}

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Const       int                `json:"const,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Values      *schema            `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"$defs,omitempty"`
}

// describer derives a schema from package result: its shapes by reflection, its comments and constants from the source.
type describer struct {
	t           *testing.T
	comments    map[string]string
	constants   map[string][]string
	definitions map[string]*schema
}

func newDescriber(t *testing.T) *describer {
	d := &describer{t, map[string]string{}, map[string][]string{}, map[string]*schema{}}
	for _, path := range must(filepath.Glob("../audit/result/*.go"))(t) {
		for _, declaration := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments))(t).Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				d.read(general)
			}
		}
	}
	return d
}

var goWords = strings.NewReplacer(" is nil ", " is null or absent ")

func (d *describer) read(declaration *ast.GenDecl) {
	note := func(name string, comment *ast.CommentGroup) {
		d.comments[name] = goWords.Replace(strings.Join(strings.Fields(comment.Text()), " "))
	}
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			note(spec.Name.Name, declaration.Doc)
			if structure, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range structure.Fields.List {
					for _, name := range field.Names {
						note(spec.Name.Name+"."+name.Name, field.Doc)
					}
				}
			}
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && declaration.Tok == token.CONST {
				d.constants[kind.Name] = append(d.constants[kind.Name], strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`))
			}
		}
	}
}

func (d *describer) describe(t reflect.Type) *schema {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.RawMessage]():
		return &schema{}
	case t == reflect.TypeFor[result.ApplicationID]():
		return d.define(t, nullable(&schema{Type: "string"}))
	case d.constants[t.Name()] != nil:
		return d.define(t, &schema{Enum: d.constants[t.Name()]})
	case kind == reflect.Struct:
		return d.define(t, d.object(t))
	case kind == reflect.Pointer:
		return nullable(d.describe(t.Elem()))
	case kind == reflect.Slice:
		return &schema{Type: "array", Items: d.describe(t.Elem())}
	case kind == reflect.Map:
		return &schema{Type: "object", Values: d.describe(t.Elem())}
	}
	name, known := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer"}[t.Kind()]
	if !known {
		d.t.Fatalf("no schema for %v", t)
	}
	return &schema{Type: name}
}

func (d *describer) define(t reflect.Type, s *schema) *schema {
	s.Description, d.definitions[t.Name()] = d.comments[t.Name()], s
	return &schema{Ref: "#/$defs/" + t.Name()}
}

func (d *describer) object(t reflect.Type) *schema {
	s := &schema{Type: "object", Description: d.comments[t.Name()], Properties: map[string]*schema{}}
	d.addFields(s, t)
	return s
}

func (d *describer) addFields(s *schema, t reflect.Type) {
	for field := range t.Fields() {
		if field.Anonymous {
			d.addFields(s, field.Type)
			continue
		}
		tag := strings.Split(field.Tag.Get("json"), ",")
		if tag[0] == "-" {
			continue
		}
		if tag[0] == "" || s.Properties[tag[0]] != nil {
			d.t.Fatalf("%v.%s needs a JSON name of its own", t, field.Name)
		}
		s.Properties[tag[0]] = d.describe(field.Type)
		s.Properties[tag[0]].Description = d.comments[t.Name()+"."+field.Name]
		if !slices.Contains(tag, "omitempty") && !slices.Contains(tag, "omitzero") {
			s.Required = append(s.Required, tag[0])
		}
	}
}

func nullable(s *schema) *schema { return &schema{AnyOf: []*schema{s, {Type: "null"}}} }
