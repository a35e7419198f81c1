package snapshot

import "errors"

// OpenLive reads from API servers.
func OpenLive(Options) (Source, error) { return nil, errors.New("not built yet") }
