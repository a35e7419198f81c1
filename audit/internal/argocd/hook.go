package argocd

import (
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
)

const (
	hookAnnotation     = kube.ArgoCDPrefix + "hook"
	helmHookAnnotation = "helm.sh/hook"
)

var (
	everySyncPhases = []string{"PreSync", "Sync", "PostSync", "pre-install", "pre-upgrade", "post-install", "post-upgrade"}
	otherPhases     = []string{
		"Skip", "SyncFail", "PreDelete", "PostDelete",
		"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success", "test-failure",
	}
)

// Hook describes an object that Argo CD never compares, and at most runs during a sync.
type Hook struct {
	// Annotation is the one that makes it a hook, and empty for an ordinary object.
	Annotation string
	Phases     []string
	// Deleted says that its delete policy removes it once it has run.
	Deleted bool
}

// HookOf reads Argo CD's and Helm's hook annotations. That one is there is enough, whatever its value.
func HookOf(content kube.Content) Hook {
	annotations := kube.Map(content, "metadata", "annotations")
	var hook Hook
	if value, present := annotations[helmHookAnnotation]; present && value != "crd-install" {
		hook = Hook{Annotation: helmHookAnnotation, Phases: annotationList(content, helmHookAnnotation)}
	}
	if _, present := annotations[hookAnnotation]; present {
		// Helm's phases stand in where Argo CD's own annotation names none.
		if own := (Hook{Annotation: hookAnnotation, Phases: annotationList(content, hookAnnotation)}); !own.HasNoPhase() || !hook.Is() {
			hook = own
		}
	}
	policies := append(annotationList(content, hookAnnotation+"-delete-policy"), annotationList(content, helmHookAnnotation+"-delete-policy")...)
	hook.Deleted = slices.Contains(policies, "HookSucceeded") || slices.Contains(policies, "hook-succeeded")
	return hook
}

// Is reports whether the object is a hook.
func (h Hook) Is() bool { return h.Annotation != "" }

// RunsInEverySync is false for tests, Skip, and the hooks of a failure or a deletion.
func (h Hook) RunsInEverySync() bool { return h.hasOneOf(everySyncPhases) }

// HasNoPhase reports whether the annotation is empty or misspelt. Argo CD then neither applies nor lists the object.
func (h Hook) HasNoPhase() bool {
	return h.Is() && !h.hasOneOf(everySyncPhases) && !h.hasOneOf(otherPhases)
}

func (h Hook) hasOneOf(phases []string) bool {
	return slices.ContainsFunc(h.Phases, func(phase string) bool {
		// Each annotation has its own words, and Helm's are in lower case.
		return slices.Contains(phases, phase) && (phase == strings.ToLower(phase)) == (h.Annotation == helmHookAnnotation)
	})
}
