package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/fleet"
)

// audit runs the whole job, and checks that it found just what was done to the fleet.
func (b *bench) audit(ctx context.Context, size int, troubled bool, arguments ...string) (cost, error) {
	out := filepath.Join(b.dir, "reports")
	command := exec.CommandContext(ctx, b.binary, append([]string{"run", "--out", out}, arguments...)...)
	peak, err := runWatchingMemory(command)
	if err != nil {
		return cost{}, err
	}
	encoded, err := os.ReadFile(filepath.Join(out, "report.json"))
	if err != nil {
		return cost{}, err
	}
	var report struct {
		Totals   result.Totals
		Findings []struct {
			Check    string
			Severity result.Severity
		}
	}
	if err := json.Unmarshal(encoded, &report); err != nil {
		return cost{}, err
	}
	found := map[string]int{}
	for _, finding := range report.Findings {
		if finding.Severity != result.Info {
			found[finding.Check]++
		}
	}
	if audited, want := report.Totals.Applications.Audited, owed(size, troubled); audited != size || !maps.Equal(found, want) {
		return cost{}, fmt.Errorf("want %d Applications audited and the findings %v, got %d and %v", size, want, audited, found)
	}
	// These times take in the workers, which it has waited for.
	return cost{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime(), peak: peak}, nil
}

// owed counts the findings above info by their check.
func owed(size int, troubled bool) map[string]int {
	findings := map[string]int{}
	for app := range fleet.App(size) {
		if app.Drifts() {
			findings["unmanaged-field"]++
		}
		if troubled && app.Swallows() {
			findings["ignored-git-change"]++
		} else if troubled {
			findings["admission-rewrite"]++
		}
	}
	return findings
}
