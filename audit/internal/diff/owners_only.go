package diff

import "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

// OwnsOnly reports whether all that the entry lists is at or below one of the paths.
func (m Manager) OwnsOnly(paths []Path) bool {
	covered := &fieldpath.Set{}
	for _, path := range paths {
		if listed := m.listedAs(path); len(listed) > 0 {
			covered.Insert(listed)
		}
	}
	return m.fields().Leaves().RecursiveDifference(covered).Empty()
}

// listedAs gives the entry's own name for a node, or nil where it does not list it.
func (m Manager) listedAs(path Path) (listed fieldpath.Path) {
	fields := m.fields()
	for _, step := range path[1:] {
		element := fieldpath.FieldNameElement(step.Name)
		if step.IsItem {
			element = itemElement(firstElement(fields), step)
		}
		if listed, fields = append(listed, element), below(fields, step); fields == nil {
			return nil
		}
	}
	return listed
}
