package report

import (
	"io"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/terminal"
)

// SummaryOptions says how to print a summary.
type SummaryOptions struct {
	// Color adds ANSI colours.
	Color bool
	// Width is the terminal's, to which long lines are wrapped. Zero wraps none.
	Width int
}

// WriteSummary prints a screenful: the verdict, what could not be read, and the new and worst findings.
func WriteSummary(w io.Writer, res *result.Result, options SummaryOptions) error {
	return terminal.Write(w, reviewed(res), terminal.Style(options))
}
