// Package fix says what to do about a finding, as data: edits to a live object, to a manifest in Git, to an Application
// or to argocd-cm, and steps to take in Argo CD. The snippets of a report are one way to print them.
package fix

import "github.com/driftaudit/driftaudit/audit/result"

// Fix is what to do about one finding.
type Fix struct {
	Text string
	// Warning says where the obvious fix does harm.
	Warning string
	// Edits are alternatives, the best first.
	Edits []Edit
}

// Edit is one thing to do.
type Edit interface {
	// snippets is empty where the edit cannot be printed: it is too long, or would spell out a masked value.
	snippets() []result.Snippet
}

// Print writes the fix for a report.
func (f Fix) Print() result.Fix {
	printed := result.Fix{Text: f.Text, Warning: f.Warning}
	for _, edit := range f.Edits {
		printed.Snippets = append(printed.Snippets, edit.snippets()...)
	}
	return printed
}
