package facts

// Upgraded is what another release of Argo CD renders from the same revisions. It is archived with Gathered.
type Upgraded struct {
	// Render is nil where it is today's, or where there is none.
	Render *Render `json:"render,omitempty"`
	// Failed says why that release cannot render it, and Untried why we could not find out.
	Failed  string `json:"failed,omitempty"`
	Untried string `json:"untried,omitempty"`
	// ChangesIn names the releases on the way at which the render changes.
	ChangesIn []string `json:"changesIn,omitempty"`
}
