package archive

import (
	"context"
	"errors"
	"io"
	"time"
)

// IndexOptions says what an index page covers.
type IndexOptions struct {
	// From and To pick the runs that started at or after From, and before To. Zero is no bound.
	From, To time.Time
	// LinkBase is put before each link to a run's files. Leave it empty for a page saved at the top of the archive.
	LinkBase string
	// Verify says how the archive is verified for the page's statement about it.
	Verify VerifyOptions
}

// WriteIndex writes one HTML page for a period: its runs, their trend, and each finding from first seen to resolved.
func (a *Archive) WriteIndex(ctx context.Context, w io.Writer, options IndexOptions) error {
	return errors.New("not built yet")
}
