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
	jq := &usage{what: "jq -r .verb", command: func() *exec.Cmd {
		return exec.CommandContext(ctx, "sh", "-c", `exec jq -r .verb "$0" >/dev/null`, large)
	}}
	base := &usage{what: "driftaudit, without the other events", command: func() *exec.Cmd { return audit(small) }}
	ours := &usage{what: "driftaudit, with them", command: func() *exec.Cmd { return audit(large) }}
	if err := errors.Join(b.measure(jq, base, ours), checkNamed(filepath.Join(dir, "report.json"))); err != nil {
		return err
	}
	b.target("the whole audit's CPU time against jq's", median(ours.cpu).Seconds()/median(jq.cpu).Seconds(), 0.25, "×")
	b.target("more memory for the other events", float64(ours.peak-base.peak)/mebibyte, 100, " MiB")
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

// usage is a command's CPU time in each run, its children's included, and its peak memory.
type usage struct {
	what    string
	command func() *exec.Cmd
	cpu     []time.Duration
	peak    int64
}

// measure runs the commands in turn.
func (b *bench) measure(all ...*usage) error {
	for range b.runs {
		for _, u := range all {
			started := u.command()
			peak, err := runWatchingMemory(started)
			if err != nil {
				return fmt.Errorf("%s: %w", u.what, err)
			}
			u.cpu, u.peak = append(u.cpu, started.ProcessState.UserTime()+started.ProcessState.SystemTime()), max(u.peak, peak)
		}
	}
	for _, u := range all {
		b.figure(u.what, "%.2f s of CPU time, %d MiB", median(u.cpu).Seconds(), u.peak/mebibyte)
	}
	return nil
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
