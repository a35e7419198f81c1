package spec

import "encoding/json"

// Plugin names a config management plugin, which cannot be run here.
type Plugin struct {
	Name string `json:"name,omitempty"`
	// Inputs is the plugin's env and parameters, as JSON. It is read only to tell one source from another.
	Inputs string `json:"-"`
}

// UnmarshalJSON keeps the inputs as one text, so that a Plugin compares with ==.
func (p *Plugin) UnmarshalJSON(encoded []byte) error {
	var given struct {
		Name       string            `json:"name"`
		Env        []json.RawMessage `json:"env"`
		Parameters []json.RawMessage `json:"parameters"`
	}
	if err := json.Unmarshal(encoded, &given); err != nil {
		return err
	}
	*p = Plugin{Name: given.Name}
	if len(given.Env)+len(given.Parameters) == 0 {
		return nil
	}
	inputs, err := json.Marshal(append(given.Env, given.Parameters...))
	p.Inputs = string(inputs)
	return err
}
