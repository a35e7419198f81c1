package yamledit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

func at(dotted string) Path { return Fields(strings.Split(dotted, ".")...) }

func set(dotted string, value any) Op { return Op{Verb: Set, Path: at(dotted), Value: value} }

func TestAnEditKeepsTheRestOfTheText(t *testing.T) {
	web := Step{IsItem: true, Keys: kube.Content{"name": "web"}}
	for name, c := range map[string]struct {
		address    Address
		text, want string
		op         Op
	}{
		"a value keeps its comment": {text: "a:   1  # why\nb: 2\n", op: set("a", "yes"), want: "a:   \"yes\"  # why\nb: 2\n"},
		"a value keeps its quotes":  {text: "a: 'x'\n", op: set("a", "it's"), want: "a: 'it''s'\n"},
		"a key follows the file's indent": {
			text: "a:\n    b: 1 # one\n\n# next\nc:\n    - x\n", op: set("a.d.e", []any{"f"}),
			want: "a:\n    b: 1 # one\n    d:\n        e:\n            - f\n\n# next\nc:\n    - x\n",
		},
		"a key follows a literal text": {text: "a: |\n  x\n  # y\n", op: set("b", true), want: "a: |\n  x\n  # y\nb: true\n"},
		"an empty mapping is opened":   {text: "a: {} # none\nb: 1\n", op: set("a.c", int64(1)), want: "a: # none\n  c: 1\nb: 1\n"},
		"a null is filled":             {text: "a:\nb: 1\n", op: set("a.c", int64(1)), want: "a:\n  c: 1\nb: 1\n"},
		"an item goes above a comment": {
			text: "l:\n# first\n- name: web\n", op: Op{Insert, at("l").Then(Item(0)), kube.Content{"image": "i", "name": "proxy"}},
			want: "l:\n- name: proxy\n  image: i\n# first\n- name: web\n",
		},
		"an item's first key goes": {
			text: "l:\n- dead: 1\n  name: web\n", op: Op{Verb: Remove, Path: at("l").Then(web, Step{Name: "dead"})}, want: "l:\n- name: web\n",
		},
		"the last key leaves a mapping": {text: "a:\n  b: 1\nc: 2\n", op: Op{Verb: Remove, Path: at("a.b")}, want: "a: {}\nc: 2\n"},
		"items move with their comments": {
			text: "l:\n# maps\n- gis # 3\n- text\n", op: set("l", []any{"text", "gis"}), want: "l:\n- text\n# maps\n- gis # 3\n",
		},
		"flow stays flow": {text: "a: {b: 1}  # c\n", op: set("a.d", "x,y"), want: "a: {b: 1, d: \"x,y\"}  # c\n"},
		"JSON stays JSON": {text: "{\n\t\"a\": 1\n}\n", op: set("b", []any{"x"}), want: "{\n\t\"a\": 1,\n\t\"b\": [\"x\"]\n}\n"},
		"as Windows saves it": {
			text: byteOrderMark + "é: 1\r\nb: 2", op: set("c.d", "x"), want: byteOrderMark + "é: 1\r\nb: 2\r\nc:\r\n  d: x",
		},
		"the second document": {address: Address{Number: 1}, text: "a: 1\n---\na: 1\n", op: set("a", int64(2)), want: "a: 1\n---\na: 2\n"},
		"an inline patch": {
			address: Address{Embedded: at("patch")}, text: "patch: |-\n  a: 1\n  b: 2\nz: 1\n", op: Op{Verb: Remove, Path: at("b")},
			want: "patch: |-\n  a: 1\nz: 1\n",
		},
		"a template": {
			address: Address{Template: true}, text: "{{- if .On }}\nl:\n- name: {{ .Name }}\n{{- end }}\n", op: Op{Set, at("l").Then(web, Step{Name: "a"}), "b"},
			want: "{{- if .On }}\nl:\n- name: {{ .Name }}\n  a: b\n{{- end }}\n",
		},
		"an anchor is refused":            {text: "a: &x {b: 1}\nc: *x\n", op: set("a.b", int64(2))},
		"an action in a value is refused": {address: Address{Template: true}, text: "a: 1\n", op: set("a", "{{ .Values }}")},
		"a missing key is refused":        {text: "a: 1\n", op: Op{Verb: Remove, Path: at("b")}},
	} {
		t.Run(name, func(t *testing.T) {
			document, err := Open([]byte(c.text), c.address)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := document.Edit(c.op); string(got) != c.want {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{nil, true, int64(7), 0.5, "", "on", "1", "a b", "a: b", "- #", "two\nlines\n", " x\n", "é\"'", "[x]", "2026-01-02"}
	entries, items := kube.Content{}, []any{}
	for i := range random.IntN(4) * min(depth, 1) {
		entries[fmt.Sprint("k", i)], items = randomValue(random, depth-1), append(items, randomValue(random, depth-1))
	}
	return []any{entries, items, scalars[random.IntN(len(scalars))]}[random.IntN(3)]
}

// The result is read by the parser that Argo CD uses, which is not the one that checks an edit.
func TestAnyEditOfAnyLayoutReadsBackAsMeant(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		content := kube.Content{"a": randomValue(random, 3), "b": randomValue(random, 3)}
		library, _ := yaml.Marshal(content)
		text := []string{string(library), layout{4, 2}.block(content, 0) + "\n", asJSON(content), flow(content, false)}[random.IntN(4)]
		document, err := Open([]byte(text), Address{})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var ops []Op
		for path, node := range document.Nodes() {
			value := randomValue(random, 2)
			ops = append(ops, Op{Set, path.Then(), value}, Op{Verb: Remove, Path: path.Then()})
			if kube.Map(node) != nil {
				ops = append(ops, Op{Set, path.Then(at("new.key")...), value})
			} else if kube.List(node) != nil {
				ops = append(ops, Op{Insert, path.Then(Item(random.IntN(4))), value})
			}
		}
		op := ops[random.IntN(len(ops))]
		want, _ := Apply(content, op)
		edited, err := document.Edit(op)
		encoded, _ := yaml.YAMLToJSON(edited)
		if got, _ := kube.Decode(encoded); err != nil || !diff.Equal(got, want) {
			t.Fatalf("%+v on\n%s\ngives %v\n%s", op, text, err, document.spliced(document.splices(op, want)))
		}
	}
}

func TestAFragmentMergesByKeyAndGivesOtherListsWhole(t *testing.T) {
	named := func(name string) Step { return Step{IsItem: true, Keys: kube.Content{"name": name}} }
	content := kube.Content{"dead": true, "containers": []any{kube.Content{"name": "web", "image": "i", "args": []any{"a"}}, kube.Content{"name": "old"}}}
	fragment, err := Fragment(content, []Op{
		Append(at("containers").Then(named("web"), Step{Name: "args"}), "b"),
		{Verb: Remove, Path: at("containers").Then(named("old"))}, {Verb: Remove, Path: at("dead")},
	})
	const want = "containers:\n- name: web\n  args:\n  - a\n  - b\n- name: old\n  $patch: delete\ndead: null  # delete this key\n"
	if got := Encode(fragment); err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestAliasesThatExpandWithoutEndAreRefused(t *testing.T) {
	text := []byte("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		text = fmt.Appendf(text, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	if _, err := Parse(text); err == nil {
		t.Error("it was read")
	}
}
