// Package argocd models Argo CD: its settings, how it tracks objects, what its comparison sees and what a sync would do.
// It is written from Argo CD's documented and recorded behaviour, and shares no code with it.
package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/spec"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// Application is the part of the resource that an audit needs.
type Application struct {
	Metadata struct {
		Name              string            `json:"name"`
		Namespace         string            `json:"namespace"`
		Labels            map[string]string `json:"labels"`
		Annotations       map[string]string `json:"annotations"`
		DeletionTimestamp time.Time         `json:"deletionTimestamp"`
		CreationTimestamp time.Time         `json:"creationTimestamp"`
		OwnerReferences   []struct {
			Kind string `json:"kind"`
			Name string `json:"name"`
		} `json:"ownerReferences"`
	} `json:"metadata"`
	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
	// Object is the whole resource.
	Object *kube.Object `json:"-"`
}

// Spec is an Application's spec.
type Spec struct {
	SourceFields
	Project           string            `json:"project"`
	Destination       Destination       `json:"destination"`
	IgnoreDifferences []json.RawMessage `json:"ignoreDifferences"`
	SyncPolicy        struct {
		Automated                *Automation        `json:"automated"`
		SyncOptions              []string           `json:"syncOptions"`
		ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata"`
	} `json:"syncPolicy"`
	SourceHydrator *struct {
		DrySource  spec.Source `json:"drySource"`
		SyncSource struct {
			RepoURL      string `json:"repoURL"`
			Path         string `json:"path"`
			TargetBranch string `json:"targetBranch"`
		} `json:"syncSource"`
	} `json:"sourceHydrator"`
}

// SourceFields are the two ways in which Argo CD writes sources.
type SourceFields struct {
	Source  *spec.Source  `json:"source"`
	Sources []spec.Source `json:"sources"`
}

// AllSources gives the one source or the many.
func (s SourceFields) AllSources() []spec.Source {
	if len(s.Sources) > 0 || s.Source == nil || s.Source.RepoURL == "" {
		return s.Sources
	}
	return []spec.Source{*s.Source}
}

// Destination is where an Application deploys.
type Destination struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// Automation is syncPolicy.automated.
type Automation struct {
	Enabled    *bool `json:"enabled"`
	Prune      bool  `json:"prune"`
	SelfHeal   bool  `json:"selfHeal"`
	AllowEmpty bool  `json:"allowEmpty"`
}

// NamespaceMetadata is what Argo CD puts on a namespace that it creates.
type NamespaceMetadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// ParseApplication reads an Application. With an error it still gives what could be read.
func ParseApplication(object *kube.Object) (*Application, error) {
	app := &Application{Object: object}
	err := json.Unmarshal(object.JSON(), app)
	app.Metadata.Name, app.Metadata.Namespace = object.Key().Name, object.Key().Namespace
	app.restoreNulls()
	if fault := app.Status.Resources.fault; fault != "" && err == nil {
		err = errors.New(fault)
	}
	if object.Cut {
		err = kube.ErrTooDeep
	}
	if err != nil {
		return app, fmt.Errorf("the Application cannot be read: %w", err)
	}
	return app, nil
}

// ID is "namespace/name".
func (a *Application) ID() string { return a.Metadata.Namespace + "/" + a.Metadata.Name }

// SpecSources are the sources that the spec names. A hydrator's output beats the rest.
func (a *Application) SpecSources() []spec.Source {
	hydrator := a.Spec.SourceHydrator
	if hydrator == nil {
		return a.Spec.AllSources()
	}
	source := spec.Source{RepoURL: hydrator.SyncSource.RepoURL, Path: hydrator.SyncSource.Path, TargetRevision: hydrator.SyncSource.TargetBranch}
	if source.RepoURL == "" {
		source.RepoURL = hydrator.DrySource.RepoURL
	}
	return []spec.Source{source}
}

// Compared gives the sources and revisions that Argo CD last compared. A revision is empty where it resolved none.
func (a *Application) Compared() ([]spec.Source, []string) {
	sources := a.Status.Sync.ComparedTo.AllSources()
	if len(sources) == 0 {
		sources = a.SpecSources()
	}
	revisions := slices.Clone(a.Status.Sync.AllRevisions())
	if len(revisions) != len(sources) {
		return sources, nil
	}
	for i, source := range sources {
		if revisions[i] == source.TargetRevision {
			revisions[i] = ""
		}
	}
	return sources, revisions
}

// SyncOption reports whether the Application has an option such as "ServerSideApply=true".
func (a *Application) SyncOption(option string) bool {
	return slices.Contains(a.Spec.SyncPolicy.SyncOptions, option)
}

// RespectsIgnoreRules reports whether its syncs keep the live values of ignored fields.
func (a *Application) RespectsIgnoreRules() bool { return a.SyncOption(RespectOption) }

// RespectOption makes syncs keep the live values of ignored fields.
const RespectOption = "RespectIgnoreDifferences=true"

// AutoSync gives the automation that is in force, or nil.
func (a *Application) AutoSync() *Automation {
	automated := a.Spec.SyncPolicy.Automated
	if automated == nil || (automated.Enabled != nil && !*automated.Enabled) {
		return nil
	}
	return automated
}

// SkipsReconcile reports whether an annotation has frozen its status.
func (a *Application) SkipsReconcile() bool {
	return strings.EqualFold(a.Metadata.Annotations[kube.ArgoCDPrefix+"skip-reconcile"], "true")
}

// HasOption reports whether a comma-separated annotation, such as sync-options, lists the option.
func HasOption(object *kube.Object, annotation, option string) bool {
	if object == nil {
		return false
	}
	for listed := range strings.SplitSeq(object.ArgoCDAnnotations().Get(kube.ArgoCDPrefix+annotation), ",") {
		if strings.TrimSpace(listed) == option {
			return true
		}
	}
	return false
}

// SameSources reports whether two lists of sources render alike at one revision.
func SameSources(a, b []spec.Source) bool { return reflect.DeepEqual(a, b) }
