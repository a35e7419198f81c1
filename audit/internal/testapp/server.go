package testapp

import (
	"fmt"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const argoCDManager = "argocd-controller"

var builtInTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

func fieldManagerFor(content kube.Content) *managedfields.FieldManager {
	if goTypeOf(content) == nil {
		return managedfieldstest.NewFakeFieldManager(managedfields.NewDeducedTypeConverter(), kindOf(content))
	}
	return managedfieldstest.NewFakeFieldManager(builtInTypes(), kindOf(content))
}

// current gives a copy of the live form of an object, which is empty where there is none.
func (w *world) current(content kube.Content) *unstructured.Unstructured {
	if live := w.live[keyOf(content)]; live != nil {
		return &unstructured.Unstructured{Object: runtime.DeepCopyJSON(live)}
	}
	return &unstructured.Unstructured{Object: kube.Content{"apiVersion": content["apiVersion"], "kind": content["kind"]}}
}

// update stores an object. As in a server, a built-in kind loses its unknown and empty fields. No defaults are set.
func (w *world) update(manager string, content kube.Content) {
	if typed := goTypeOf(content); typed != nil {
		must(typed, runtime.DefaultUnstructuredConverter.FromUnstructured(content, typed))
		content = must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed))
		delete(content, "status")
	}
	w.store(must(fieldManagerFor(content).Update(w.current(content), &unstructured.Unstructured{Object: content}, manager)))
}

func (w *world) applyServerSide(content kube.Content) {
	w.store(must(fieldManagerFor(content).Apply(w.current(content), &unstructured.Unstructured{Object: content}, argoCDManager, true)))
}

func (w *world) applyClientSide(content kube.Content) {
	kube.Set(content, string(encode(content)), "metadata", "annotations", kube.LastAppliedAnnotation)
	live := w.live[keyOf(content)]
	if live == nil {
		w.update(argoCDManager, content)
		return
	}
	lastApplied := []byte(kube.String(live, "metadata", "annotations", kube.LastAppliedAnnotation))
	var patch []byte
	if typed := goTypeOf(content); typed != nil {
		patch = must(strategicpatch.CreateThreeWayMergePatch(lastApplied, encode(content), encode(live), must(strategicpatch.NewPatchMetaFromStruct(typed)), true))
	} else {
		patch = must(jsonmergepatch.CreateThreeWayJSONMergePatch(lastApplied, encode(content), encode(live)))
	}
	w.update(argoCDManager, patched(live, must(kube.Decode(patch))))
}

func (w *world) scale(manager string, replicas int) {
	key := w.find("Deployment")
	w.update(manager, patched(w.live[key], parse(fmt.Sprintf("spec: {replicas: %d}", replicas))))
	for _, entry := range kube.List(w.live[key], "metadata", "managedFields") {
		if entry := kube.Map(entry); entry["manager"] == manager {
			entry["subresource"] = "scale"
			delete(entry, "time")
		}
	}
}

// store does the server's bookkeeping, by the story's clock.
func (w *world) store(object runtime.Object) {
	content := must(runtime.DefaultUnstructuredConverter.ToUnstructured(object))
	before := w.live[keyOf(content)]
	if before == nil {
		kube.Set(content, stamp(w.now), "metadata", "creationTimestamp")
	}
	if generation, _ := kube.Get(before, "metadata", "generation").(int64); !reflect.DeepEqual(before["spec"], content["spec"]) {
		kube.Set(content, generation+1, "metadata", "generation")
	}
	for _, entry := range kube.List(content, "metadata", "managedFields") {
		// The field manager has stamped what it changed with the real time.
		if written, err := time.Parse(time.RFC3339, kube.String(entry, "time")); err == nil && written.After(w.now) {
			kube.Map(entry)["time"] = stamp(w.now)
		}
	}
	w.live[keyOf(content)] = content
}
