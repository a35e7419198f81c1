package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/recording"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// logRecording has a real API server's audit log, in which namedInRecording findings name a person or a pipeline.
const (
	logRecording     = "audit/testdata/who"
	namedInRecording = 11
)

// auditLog measures a whole audit of a recording whose log is buried in other objects' events.
func (b *bench) auditLog(ctx context.Context) error {
	if b.logSize == 0 {
		return nil
	}
	fmt.Fprintf(b.out, "An audit log with %d MB of other events\n", b.logSize)
	dir := filepath.Join(b.dir, "audit-log")
	recorded, err := recording.UnpackFrom(os.DirFS(logRecording), dir)
	if err != nil {
		return err
	}
	small, large := filepath.Join(dir, "audit.log.gz"), filepath.Join(dir, "large.log")
	if err := bury(small, large, b.logSize*1e6); err != nil {
		return err
	}
	audit := func(log string) *exec.Cmd {
		return exec.CommandContext(ctx, b.binary, "run", "--snapshot", recorded.Snapshot, "--repo-map", recording.Origin+"="+recorded.Sources,
			"--kube-version", recording.KubeVersion, "--audit-log", log, "--out", dir)
	}
	jq, _, jqErr := b.usage("jq -r .verb", func() *exec.Cmd {
		return exec.CommandContext(ctx, "sh", "-c", `exec jq -r .verb "$0" >/dev/null`, large)
	})
	_, basePeak, smallErr := b.usage("driftaudit, without the other events", func() *exec.Cmd { return audit(small) })
	ours, peak, largeErr := b.usage("driftaudit, with them", func() *exec.Cmd { return audit(large) })
	if err := errors.Join(jqErr, smallErr, largeErr, checkNamed(filepath.Join(dir, "report.json"))); err != nil {
		return err
	}
	b.target("the whole audit's CPU time against jq's", ours.Seconds()/jq.Seconds(), 0.25, "×")
	b.target("more memory for the other events", float64(peak-basePeak)/mebibyte, 100, " MiB")
	return nil
}

// bury writes a log, and then copies of it that are about objects in other namespaces.
func bury(from, to string, size int) error {
	log, err := textfile.ReadFile(from)
	if err != nil {
		return err
	}
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = file.Write(log)
	for written := 0; err == nil && written < size; written += len(log) {
		other := bytes.ReplaceAll(log, []byte(`"namespace":"`), fmt.Appendf(nil, `"namespace":"n%d-`, written/len(log)))
		_, err = file.Write(other)
	}
	return errors.Join(err, file.Close())
}

// usage gives a command's median CPU time, its children's included, and its peak memory.
func (b *bench) usage(what string, command func() *exec.Cmd) (cpu time.Duration, peak int64, _ error) {
	times := make([]time.Duration, b.runs)
	for run := range times {
		started := command()
		used, err := runWatchingMemory(started)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", what, err)
		}
		times[run], peak = started.ProcessState.UserTime()+started.ProcessState.SystemTime(), max(peak, used)
	}
	slices.Sort(times)
	b.figure(what, "%.2f s of CPU time, %d MiB", times[b.runs/2].Seconds(), peak/mebibyte)
	return times[b.runs/2], peak, nil
}

func checkNamed(path string) error {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var report result.Result
	if err := json.Unmarshal(encoded, &report); err != nil {
		return err
	}
	named := slices.DeleteFunc(report.Findings, func(f result.Finding) bool { return len(f.Actors) == 0 || f.Severity == result.Info })
	if len(named) != namedInRecording {
		return fmt.Errorf("want %d findings with actors, got %d", namedInRecording, len(named))
	}
	return nil
}
