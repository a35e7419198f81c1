package diff

import (
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// resolve follows a pointer.
func resolve(node any, pointer string) any {
	for _, token := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(token); isList(node) && err == nil && index >= 0 && index < len(kube.List(node)) {
			node = kube.List(node)[index]
		} else {
			node = kube.Get(node, strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	return node
}

func FuzzCompare(f *testing.F) {
	f.Add(`{"spec":{"containers":[{"name":"a","args":["x","y"],"ports":[{"containerPort":80}]}]}}`,
		`{"spec":{"containers":[{"name":"b"},{"name":"a","args":["y"],"ports":[{"containerPort":80,"hostPort":80}]}]}}`)
	f.Add(`{"spec":{"tolerations":[{"key":"a"},null,[1]],"volumes":[{"name":"a"},{"name":"a"}]}}`, `{"spec":{"tolerations":{"a/b":1},"volumes":[7]}}`)
	pod := BuiltInSchema(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	f.Fuzz(func(t *testing.T, gitText, liveText string) {
		git, gitErr := kube.Decode([]byte(gitText))
		live, liveErr := kube.Decode([]byte(liveText))
		if gitErr != nil || liveErr != nil {
			t.Skip()
		}
		for _, known := range []*Schema{nil, pod} {
			for _, d := range Compare(git, git, known) {
				if d.Kind != Repeated {
					t.Errorf("an object differs from itself: %s", d.describe())
				}
			}
			for _, d := range Compare(git, live, known) {
				side := live
				if d.Live() == nil {
					side = git
				}
				if !Equal(resolve(side, d.Path.Pointer()), d.Path.Last().Value()) {
					t.Errorf("the pointer misses its value: %s", d.describe())
				}
				d.LiveAgreesWith(git)
			}
		}
	})
}
