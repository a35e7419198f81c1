package result

import "encoding/json"

// Upgrade is what another version of Argo CD would make of the same Git, settings and clusters.
type Upgrade struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Behaviours are all that differ between the two versions, whether or not they bear on an Application.
	Behaviours []string `json:"behaviours"`
	// Applications are those for which something changes, or for which that cannot be ruled out.
	Applications []UpgradedApplication `json:"applications"`
	// Unaffected counts the others that were tried.
	Unaffected int `json:"unaffected"`
}

// UpgradedApplication is what an upgrade changes for one Application.
type UpgradedApplication struct {
	ID ApplicationID `json:"id"`
	// ArgoCDSays is today's verdict, and WillSay the one that is foreseen before any sync.
	ArgoCDSays string `json:"argocdSays"`
	WillSay    string `json:"willSay"`
	// Why holds the causes of the effects, each once.
	Why     []string        `json:"why"`
	Effects []UpgradeEffect `json:"effects"`
	// Caveats say what could not be tried, or is not certain.
	Caveats []string `json:"caveats"`
}

// UpgradeEffect is one thing that an upgrade changes: in a field, with no Path in a whole resource, or with no Resource in the Application.
type UpgradeEffect struct {
	Kind     EffectKind `json:"kind"`
	Resource *Resource  `json:"resource,omitempty"`
	Path     string     `json:"path,omitempty"`
	// Before and After are today's render and the new one for a change of render, and else the live value and Git's.
	// A value that is absent is left out; a secret one is masked.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	Why    string          `json:"why"`
}

// EffectKind sorts the effects of an upgrade.
type EffectKind string

// The kinds of effect, the most harmful first.
const (
	// EffectPruned is an object that auto-sync will delete.
	EffectPruned EffectKind = "pruned"
	// EffectSynced is a live value that auto-sync will change, or an object that it will create.
	EffectSynced EffectKind = "synced"
	// EffectHidden is drift that Argo CD shows today, and will not.
	EffectHidden EffectKind = "hidden"
	// EffectFails is a render or a comparison that will fail.
	EffectFails EffectKind = "fails"
	// EffectUnwatched is a field or an object that has not drifted, and whose drift Argo CD will no longer show.
	EffectUnwatched EffectKind = "unwatched"
	// EffectRendered is a field or an object that will render otherwise.
	EffectRendered EffectKind = "rendered"
	// EffectShown is a difference that Argo CD will start to show.
	EffectShown EffectKind = "shown"
	// EffectCleared is a false alarm or an error of Argo CD's that will go.
	EffectCleared EffectKind = "cleared"
)
