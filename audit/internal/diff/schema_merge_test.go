package diff

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

var update = flag.Bool("update", false, "rewrite schema_merge.json from client-go")

func TestMergeRulesAreThoseOfClientGo(t *testing.T) {
	sample := &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}}
	typed, err := applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(sample)
	if err != nil {
		t.Fatal(err)
	}
	want := mergeRulesIn(typed.Schema())
	if *update {
		writeMergeRules(t, want)
	} else if difference := cmp.Diff(want, mergeRules()); difference != "" {
		t.Errorf("run make generate (-client-go +schema_merge.json):\n%s", difference)
	}
}

func mergeRulesIn(apply *smd.Schema) map[string]mergeRule {
	rules := map[string]mergeRule{}
	for _, named := range apply.Types {
		if named.Map == nil || !strings.HasPrefix(named.Name, "io.k8s.") {
			continue
		}
		if named.Map.ElementRelationship == smd.Atomic {
			rules[named.Name] = mergeRule{Atomic: new(true)}
		}
		for _, field := range named.Fields {
			if rule := mergeRuleOf(apply, field); !reflect.ValueOf(rule).IsZero() {
				rules[named.Name+"."+field.Name] = rule
			}
		}
	}
	return rules
}

func mergeRuleOf(apply *smd.Schema, field smd.StructField) (rule mergeRule) {
	rule.Default, _ = field.Default.(string)
	atom, _ := apply.Resolve(field.Type)
	switch {
	case atom.Scalar != nil:
	case atom.List != nil && atom.List.ElementRelationship == smd.Associative:
		rule.Atomic, rule.Keys, rule.Set = new(false), atom.Keys, len(atom.Keys) == 0
	case atom.Map != nil:
		ofType, _ := apply.Resolve(smd.TypeRef{NamedType: field.Type.NamedType})
		typeIsAtomic := ofType.Map != nil && ofType.Map.ElementRelationship == smd.Atomic
		if atomic := atom.Map.ElementRelationship == smd.Atomic; atomic != typeIsAtomic {
			rule.Atomic = &atomic
		}
	}
	return rule
}

func writeMergeRules(t *testing.T, rules map[string]mergeRule) {
	t.Helper()
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		encoded, err := json.Marshal(rules[name])
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%q: %s", name, encoded))
	}
	if err := os.WriteFile("schema_merge.json", []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}
