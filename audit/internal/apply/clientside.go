// Package apply works out what Kubernetes makes of an apply, with Kubernetes' own libraries and no server. It knows
// nothing of Argo CD, and gives no field its default. No function changes what it is given, and a result may share
// parts with it.
package apply

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ThreeWay holds the objects from which kubectl apply makes its patch.
type ThreeWay struct {
	Kind                         schema.GroupVersionKind
	LastApplied, Config, Current kube.Content
}

// Onto applies the patch to an object: a strategic merge patch for a built-in kind, and else a JSON merge patch.
func (t ThreeWay) Onto(object kube.Content) (patched kube.Content, err error) {
	defer catch(&err)
	last, errLast := json.Marshal(t.LastApplied)
	config, errConfig := json.Marshal(t.Config)
	current, errCurrent := json.Marshal(t.Current)
	onto, errOnto := json.Marshal(object)
	if err := errors.Join(errLast, errConfig, errCurrent, errOnto); err != nil {
		return nil, err
	}
	if !diff.InClientGo(t.Kind) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, config, current)
		if err != nil {
			return nil, err
		}
		return decoded(jsonpatch.MergePatch(onto, patch))
	}
	if described := diff.BuiltInSchema(t.Kind); hasLongList(t.Config, described) || hasLongList(object, described) {
		return nil, errLongList
	}
	typed, err := scheme.Scheme.New(t.Kind)
	if err != nil {
		return nil, err
	}
	keys, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, config, current, keys, true)
	if err != nil {
		return nil, err
	}
	return decoded(strategicpatch.StrategicMergePatchUsingLookupPatchMeta(onto, patch, keys))
}

// longList is the most items that are merged by key. The time that it takes grows with their square.
const longList = 300

var errLongList = errors.New("a list is too long to merge")

func hasLongList(node any, described *diff.Schema) bool {
	if items := kube.List(node); described != nil && described.Merged {
		return len(items) > longList || slices.ContainsFunc(items, func(item any) bool { return hasLongList(item, described.Element) })
	}
	for name, value := range kube.Map(node) {
		if hasLongList(value, described.Child(name)) {
			return true
		}
	}
	return false
}

// catch is for libraries that trust their input to have been through an API server.
func catch(err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("merging: %v", problem)
	}
}

func decoded(encoded []byte, err error) (kube.Content, error) {
	if err != nil {
		return nil, err
	}
	return kube.Decode(encoded)
}
