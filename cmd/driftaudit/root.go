package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func newRootCommand(term *terminal) *cobra.Command {
	root := &cobra.Command{
		Use:   "driftaudit",
		Short: "Audit Argo CD for the drift that it does not show",
		Long: `driftaudit compares what Argo CD's Applications have in Git with what their clusters run. It reports the drift
that Argo CD ignores, and why Applications stay OutOfSync. It never writes to a cluster.

Start with "driftaudit demo", then "driftaudit run" for the cluster of your kubeconfig.

Exit codes: 0 the job was done, whatever it found; 1 it was not; 2 bad usage or config; 3 a --fail-on gate tripped.`,
		Version:       toolVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(term.stdin)
	root.SetOut(term.stdout)
	root.SetErr(term)
	addGroup(root, "Auditing", newRunCommand(term), newDemoCommand(term), newFixCommand(term), newScheduleCommand(term), newMergeCommand(term))
	addGroup(root, "Looking closer", newDoctorCommand(term), newExplainCommand(term), newRenderCommand(term), newSnapshotCommand(term))
	addGroup(root, "Evidence", newKeygenCommand(term), newVerifyCommand(term), newReplayCommand(term), newIndexCommand(term))
	root.AddCommand(newVersionCommand(term), newWorkerCommand(term))
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func execute(ctx context.Context, term *terminal, args []string) (err error) {
	// Go ends a panic with exit code 2, which here means bad usage and is not retried.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in driftaudit: %v\n%s", cause, debug.Stack())
		}
	}()
	root, understood := newRootCommand(term), false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !understood {
		return usage(fmt.Errorf("%s\nUsage: %s (see --help)", strings.TrimSpace(err.Error()), usageLine(cmd)))
	}
	return err
}

func usageLine(cmd *cobra.Command) string {
	if cmd.HasSubCommands() {
		return cmd.CommandPath() + " COMMAND"
	}
	return cmd.UseLine()
}
