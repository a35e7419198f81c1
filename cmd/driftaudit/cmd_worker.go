package main

import (
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/gitsource"
)

const workerCommandName = "render-worker"

func newWorkerCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:    workerCommandName,
		Short:  "Render for another driftaudit process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return gitsource.ServeWorker(term.stdin, term.stdout) },
	}
}

// workerCommand starts this program again, so that a render can be limited and stopped.
func workerCommand() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		// Linux can tell only where /proc is mounted.
		self, err = exec.LookPath(os.Args[0])
	}
	return []string{self, workerCommandName}, err
}
