package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/job"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
)

func newReplayCommand(term *terminal) *cobra.Command {
	cfg := &config{}
	cmd := &cobra.Command{
		Use:   "replay RUN",
		Short: "Judge an archived run's inputs again, with no cluster and no Git",
		Long: `Judge an archived run's inputs again, and say whether the findings are the archived ones, wording aside. If not, it exits 1.
RUN is a run's folder or URL, ARCHIVE/runs/NUMBER, or ARCHIVE for its newest result. Reports are written only with --out.`,
		Example: "  driftaudit replay evidence/runs/12",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return runReplay(cmd.Context(), cfg, term, args[0]) },
	}
	cfg.outputFlags(cmd.Flags())
	return cmd
}

func runReplay(ctx context.Context, cfg *config, term *terminal, location string) error {
	if cfg.Out != "" || len(cfg.Formats) > 0 {
		if err := checkWritable(cfg.Out); err != nil {
			return usage(about("--out", err))
		}
	}
	run, err := archive.OpenRun(ctx, location)
	if err != nil {
		return err
	}
	if run.Manifest.Failure != "" {
		return fmt.Errorf("run %d has nothing to replay, because it failed: %s", run.Manifest.Number, run.Manifest.Failure)
	}
	archived, err := run.Result(ctx)
	if err != nil {
		return err
	}
	replayed, err := job.Replay(ctx, run, archived, toolVersion(), term.log)
	if err != nil {
		return err
	}
	var files []string
	if cfg.Out != "" {
		if files, err = report.Write(cfg.Out, replayed, withDefaultFormats(cfg.Formats)); err != nil {
			return err
		}
	}
	if err := term.Summarize(replayed, files); err != nil {
		return err
	}
	if differences := compareResults(archived, replayed); len(differences) > 0 {
		fmt.Fprintf(term.stdout, "\n%s\n", safe(strings.Join(differences, "\n")))
		return fmt.Errorf("the replay differs from run %d, which driftaudit %s judged; this is %s",
			run.Manifest.Number, archived.Run.ToolVersion, toolVersion())
	}
	if count := reworded(archived, replayed); count > 0 {
		_, err = fmt.Fprintf(term.stdout, "\nThe findings are those archived in run %d: %d in all. For %d of them, this release gives another explanation or fix.\n",
			run.Manifest.Number, len(replayed.Findings), count)
		return err
	}
	_, err = fmt.Fprintf(term.stdout, "\nThe findings equal those archived in run %d: %d in all.\n", run.Manifest.Number, len(replayed.Findings))
	return err
}

// reworded counts the findings that differ in anything but what comes from the baseline, which retention may have removed.
func reworded(archived, replayed *result.Result) int {
	text := func(finding result.Finding) string {
		finding.Lifecycle = result.Lifecycle{}
		encoded, _ := json.Marshal(finding) // Its values were decoded from JSON.
		return string(encoded)
	}
	was := map[string]bool{}
	for _, finding := range archived.Findings {
		was[text(finding)] = true
	}
	return len(slices.DeleteFunc(slices.Clone(replayed.Findings), func(finding result.Finding) bool { return was[text(finding)] }))
}

// compareResults lists the findings, and the Applications' coverage, that are not the same in both.
func compareResults(archived, replayed *result.Result) []string {
	was, is := judgements(archived), judgements(replayed)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if now, found := is[name]; !found {
			differences = append(differences, "only archived: "+name)
		} else if now != was[name] {
			differences = append(differences, "changed: "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if _, found := was[name]; !found {
			differences = append(differences, "only replayed: "+name)
		}
	}
	return differences
}

// judgements holds what was found, and not how it is worded: a later release may explain the same finding better.
// A finding's ID already stands for its check, resource, rule and writer.
func judgements(res *result.Result) map[string]string {
	byName := map[string]string{}
	for _, app := range res.Applications {
		byName["coverage of "+string(app.ID)] = string(app.Coverage)
	}
	for _, finding := range res.Findings {
		found := []string{string(finding.Severity)}
		for _, field := range finding.Fields {
			found = append(found, field.Pointer)
		}
		if finding.Commit != nil {
			found = append(found, finding.Commit.SHA)
		}
		for _, actor := range finding.Actors {
			found = append(found, actor.User)
		}
		byName[strings.TrimSpace(fmt.Sprintf("finding %s %s %s", finding.ID, finding.Check, finding.Application))] = fmt.Sprintf("%q", found)
	}
	return byName
}
