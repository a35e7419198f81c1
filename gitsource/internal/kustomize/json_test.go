package kustomize

import (
	"bytes"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestAsJSONGivesWhatKustomizeWould(t *testing.T) {
	values := []string{"", "a", "a: b", "a #b", " a", "1", "0x10", "010", "1e3", "-", "yes", "true", "null", "~", "<<", "[a]", "2020-01-01T00:00:00Z", "a\n b\n", "é"}
	for _, around := range []string{"a: b", "{a: b}"} {
		for _, tag := range []string{"", yaml.NodeTagString, yaml.NodeTagInt, yaml.NodeTagBool, yaml.NodeTagNull} {
			for _, style := range []yaml.Style{0, yaml.DoubleQuotedStyle, yaml.FoldedStyle, yaml.TaggedStyle} {
				for _, value := range values {
					object := &resource.Resource{RNode: *yaml.MustParse(around)}
					object.YNode().Content[1] = &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Style: style, Value: value}
					want, wantErr := object.MarshalJSON()
					if got, err := asJSON(object); !bytes.Equal(got, want) || (err == nil) != (wantErr == nil) {
						t.Errorf("%s %q in style %d within %s gives %s and %v, want %s and %v", tag, value, style, around, got, err, want, wantErr)
					}
				}
			}
		}
	}
}
