package job

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"github.com/driftaudit/driftaudit/audit"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/archive"
)

// Replay judges and reviews as an archived run did, with its baseline and its waivers.
func Replay(ctx context.Context, run *archive.Run, archived *result.Result, toolVersion string, log *slog.Logger) (*result.Result, error) {
	var options report.ReviewOptions
	for _, use := range archived.Waivers {
		options.Waivers = append(options.Waivers, use.Waiver)
	}
	err := run.Read(ctx, archivedBaseline, into(&options.Baseline, report.ReadJSON))
	if errors.Is(err, fs.ErrNotExist) {
		options.Baseline, err = run.Baseline(ctx)
	}
	if errors.Is(err, archive.ErrGone) {
		log.Warn("the run before it is no longer there, so every finding is shown as new")
	} else if err != nil {
		return nil, err
	}
	judged, err := audit.JudgeAfter(options.Baseline, func(yield func(*audit.Inputs, error) bool) {
		for _, name := range run.InputFiles() {
			var inputs *audit.Inputs
			if err := run.Read(ctx, name, into(&inputs, audit.ReadInputs)); !yield(inputs, err) {
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	judged.Run.Started, judged.Run.Finished, judged.Run.ToolVersion = archived.Run.Started, archived.Run.Finished, toolVersion
	return report.Review(judged, options)
}
