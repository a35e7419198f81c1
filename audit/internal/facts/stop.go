package facts

import (
	"encoding/json"
	"sync/atomic"
)

// Stop says why the judging of an Application was ended. It may be set while the Application is examined, which then
// gives up. It is stored as its reason, so that a replay does not try again.
type Stop struct{ reason atomic.Pointer[string] }

// Set ends the judging.
func (s *Stop) Set(reason string) { s.reason.Store(&reason) }

// Reason is empty while the judging may go on.
func (s *Stop) Reason() string {
	if s == nil || s.reason.Load() == nil {
		return ""
	}
	return *s.reason.Load()
}

// IsZero reports whether the judging may go on.
func (s *Stop) IsZero() bool { return s.Reason() == "" }

// MarshalJSON gives the reason.
func (s *Stop) MarshalJSON() ([]byte, error) { return json.Marshal(s.Reason()) }

// UnmarshalJSON reads the reason.
func (s *Stop) UnmarshalJSON(encoded []byte) error {
	var reason string
	err := json.Unmarshal(encoded, &reason)
	s.Set(reason)
	return err
}
