package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit"
)

func newExplainCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [CHECK]",
		Short:   "List the checks, or give one's meaning, evidence and remedy",
		Example: "  driftaudit explain unmanaged-field",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listChecks(term)
			}
			return runExplain(term, args[0])
		},
	}
	for _, check := range audit.Checks() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(check.ID, check.Title))
	}
	return cmd
}

func listChecks(term *terminal) error {
	table := tabwriter.NewWriter(term.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CHECK\tCATEGORY\tTITLE")
	for _, check := range audit.Checks() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", check.ID, check.Category, check.Title)
	}
	return table.Flush()
}

func runExplain(term *terminal, id string) error {
	checks := audit.Checks()
	at := slices.IndexFunc(checks, func(check audit.Check) bool { return check.ID == id })
	if at < 0 {
		return usage(fmt.Errorf("there is no check %q: `driftaudit explain` lists them", id))
	}
	check := checks[at]
	_, err := fmt.Fprintf(term.stdout, "%s (%s): %s\n\nMeaning\n%s\nEvidence\n%s\nRemedy\n%s",
		check.ID, check.Category, check.Title, paragraph(check.Meaning), paragraph(check.Evidence), paragraph(check.Remedy))
	return err
}

// paragraph indents text and wraps it for a terminal.
func paragraph(text string) string {
	const width = 78
	var wrapped strings.Builder
	line := " "
	for word := range strings.FieldsSeq(text) {
		if len(line) > 1 && len(line)+1+len(word) > width {
			wrapped.WriteString(line + "\n")
			line = " "
		}
		line += " " + word
	}
	return wrapped.String() + line + "\n"
}
