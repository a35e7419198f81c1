package apply

import (
	"errors"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/driftaudit/driftaudit/audit/internal/diff"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// ServerSide is a forced server-side apply.
type ServerSide struct {
	Schema *diff.Schema
	// Own holds the applier's entries in managedFields, and Others the rest.
	Own, Others []diff.Manager
}

// Apply merges config into live, and takes out what the applier alone owned and no longer sets.
func (s ServerSide) Apply(config, live kube.Content) (applied kube.Content, err error) {
	defer catch(&err)
	return merged(config, live, s.Schema, fieldsOf(s.Own), fieldsOf(s.Others))
}

// LikeKubectl merges config into live, and takes out what last had and config lacks, whoever owns it.
func LikeKubectl(last, config, live kube.Content, schema *diff.Schema) (applied kube.Content, err error) {
	defer catch(&err)
	own := fieldpath.NewSet()
	if last != nil {
		if own, err = asTyped(last, schema).ToFieldSet(); err != nil {
			return nil, err
		}
	}
	return merged(config, live, schema, own, fieldpath.NewSet())
}

func merged(config, live kube.Content, schema *diff.Schema, own, others *fieldpath.Set) (kube.Content, error) {
	const version, applier = "", "applier"
	managers := fieldpath.ManagedFields{
		applier:  fieldpath.NewVersionedSet(own, version, true),
		"others": fieldpath.NewVersionedSet(others, version, false),
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	applied, _, err := updater.Apply(asTyped(live, schema), asTyped(config, schema), version, managers, applier, true)
	if err != nil {
		return nil, err
	}
	return contentOf(applied), nil
}

// WithoutConflicts takes out of both objects each value over which an apply of config would conflict with one of the
// managers: both have it, they differ, and the manager owns it. A map that this empties becomes null.
func WithoutConflicts(config, live kube.Content, schema *diff.Schema, managers []diff.Manager) (restOfConfig, restOfLive kube.Content, err error) {
	defer catch(&err)
	typedConfig, typedLive := asTyped(config, schema), asTyped(live, schema)
	comparison, err := typedLive.Compare(typedConfig)
	if err != nil {
		return nil, nil, err
	}
	conflicts := fieldsOf(managers).Intersection(comparison.Modified)
	return contentOf(typedConfig.RemoveItems(conflicts)), contentOf(typedLive.RemoveItems(conflicts)), nil
}

// OwnedChanges gives live with those changes of a dry run that concern the applier: the values that it sent or that one
// of its entries owns, and whatever went. restore sees the dry run cut down to those values.
func OwnedChanges(dryRun, sent, live kube.Content, schema *diff.Schema, entries []diff.Manager, restore Restore) (changed kube.Content, err error) {
	defer catch(&err)
	typedDryRun, typedLive := asTyped(dryRun, schema), asTyped(live, schema)
	all, errAll := typedDryRun.ToFieldSet()
	owned, errOwned := asTyped(sent, schema).ToFieldSet()
	comparison, errCompare := typedLive.Compare(typedDryRun)
	if err := errors.Join(errAll, errOwned, errCompare); err != nil {
		return nil, err
	}
	foreign := all.Difference(owned.Union(fieldsOf(entries)))
	merged, err := typedLive.Merge(asTyped(restore(contentOf(typedDryRun.RemoveItems(foreign)), dryRun), schema))
	if err != nil {
		return nil, err
	}
	return restore(contentOf(merged.RemoveItems(comparison.Removed.Difference(foreign))), contentOf(merged)), nil
}

// Restore may put back into what a removal has left some of what the whole object had.
type Restore func(rest, whole kube.Content) kube.Content

func fieldsOf(managers []diff.Manager) *fieldpath.Set {
	fields := fieldpath.NewSet()
	for _, manager := range managers {
		fields = fields.Union(manager.Fields())
	}
	return fields
}

func asTyped(object kube.Content, schema *diff.Schema) *typed.TypedValue {
	kind := schema.ForApply()
	return typed.AsTypedUnvalidated(value.NewValueInterface(object), kind.Schema, kind.TypeRef) //nolint:staticcheck // Merge and Compare refuse what they cannot take.
}

func contentOf(object *typed.TypedValue) kube.Content {
	return kube.Map(object.AsValue().Unstructured())
}

// oneVersion takes each manager to have written at the API version that the object was read at.
type oneVersion struct{}

func (oneVersion) Convert(object *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return object, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }
