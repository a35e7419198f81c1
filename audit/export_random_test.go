package audit

import "github.com/driftaudit/driftaudit/audit/internal/facts"

// Examined gives the evidence on each Application, which holds the model's predictions.
func (in *Inputs) Examined() []*facts.Application {
	installation := facts.NewInstallation(in.snapshot, in.settings(nil), in.header.Policy.tables(), in.entries())
	apps := make([]*facts.Application, len(installation.Entries))
	for i, entry := range installation.Entries {
		apps[i] = installation.Examine(entry)
	}
	return apps
}
